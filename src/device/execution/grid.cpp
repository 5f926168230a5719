#include "device/execution/grid.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "device/base/gpu.h"
#include "device/base/observer.h"
#include "device/execution/diagnosis.h"
#include "device/execution/general_grid.h"
#include "device/streams/pieces.h"
#include "support/bits.h"
#include "support/language.h"
#include "support/platform/processor.h"

namespace lockstep::device {
namespace {

/// A host thread that helps returns to its program only between runs.
constexpr uint64_t kLongestRun = 4096;

/// Blocks are timed in turns of at least this length, beside which reading the clock is nothing.
constexpr auto kShortestTurn = std::chrono::microseconds(30);

/// The vector schedule: no block waits for another, so each runs to its end, in any order.
class VectorGrid final : public Grid {
 public:
  using Grid::Grid;

  uint64_t unclaimed() const override { return isCancelled() ? 0 : blocks_.unclaimed(); }

 private:
  void runBlocks(Seat& seat) override {
    BlockOwner owner = {this, seat.index};
    abi::BlockContext block = describeBlock(seat, *seat.workspace);
    block.owner = &owner;
    Turns turns = {code_};
    const auto trap = runGuarded([&] {
      if (launch_.function->layout.flushesSubnormals) flushSubnormals();
      while (!seat.shouldLeave() && !isCancelled()) {
        const auto run = blocks_.claim(seat.index);
        if (!run) return;
        runInTurns(*run, turns, block, owner);
      }
    });
    if (trap) fail(*trap, *turns.code, block, *seat.workspace);
    endTurn(turns);
  }

  struct Turns {
    const jit::LinkedKernel* code;
    uint64_t length = 1, done = 0;
    Clock::time_point start = Clock::now();
  };

  void runInTurns(Range run, Turns& turns, abi::BlockContext& block, BlockOwner& owner) {
    while (run.bytes > 0 && !isCancelled()) {
      if (turns.done == 0) turns.code = &contest_->pick();
      const uint64_t count = std::min(run.bytes, turns.length - turns.done);
      runInOrder({run.begin, count}, *turns.code, block, owner);
      run = {run.begin + count, run.bytes - count};
      turns.done += count;
      if (turns.done == turns.length) endTurn(turns);
    }
  }

  void endTurn(Turns& turns) {
    if (turns.done == 0) return;
    const Clock::time_point now = Clock::now();
    const Clock::duration time = now - std::exchange(turns.start, now);
    const uint64_t blocks = std::exchange(turns.done, 0);
    if (time < kShortestTurn) turns.length *= 4;
    finishedBlocks_.fetch_add(blocks, std::memory_order_relaxed);
    account(time);
    if (const auto verdict = contest_->record(*turns.code, blocks, time))
      hardware_.loader.settle(*launch_.function, *contest_, *verdict);
  }

  void runInOrder(Range run, const jit::LinkedKernel& code, abi::BlockContext& block,
                  BlockOwner& owner) const {
    const auto runBlock = (unhooked_ ? unhooked_->best() : code).kernel->runBlock;
    abi::Dim3& index = block.blockIndex = indexWithin(block.grid, run.begin);
    uint64_t watched = firstWatchedFrom(run.begin);
    for (uint64_t number = run.begin; number < run.end() && !isCancelled(); ++number) {
      owner.lastLaunchError = 0;
      if (number == watched) {
        observer().blockBegins(block, *code.kernel);
        code.kernel->runBlock(&block);
        observer().blockEnds(block);
        watched = firstWatchedFrom(number + 1);
      } else {
        runBlock(&block);
      }
      if (++index.x < block.grid.x) continue;
      index.x = 0;
      if (++index.y < block.grid.y) continue;
      index.y = 0;
      ++index.z;
    }
  }

  uint64_t firstWatchedFrom(uint64_t number) const {
    if (!unhooked_) return toolModule() != nullptr ? number : UINT64_MAX;
    const auto found = std::ranges::lower_bound(watch()->sample, number);
    return found != watch()->sample.end() ? *found : UINT64_MAX;
  }

  Pieces blocks_{launch_.grid.volume(), isSerial() ? 1 : hardware_.scheduler.seatCount(),
                 kLongestRun};
};

bool breaksAlignment(const abi::Kernel& kernel, const Launch& launch) {
  return std::any_of(kernel.alignedArguments, kernel.alignedArguments + kernel.alignedArgumentCount,
                     [&](const abi::AlignedArgument& argument) {
                       uint64_t value = 0;
                       std::memcpy(&value, launch.arguments.data() + argument.offset, sizeof value);
                       return value % argument.alignment != 0;
                     });
}

}  // namespace

std::shared_ptr<Grid> Grid::create(Hardware& hardware, Launch launch, const Grid* parent,
                                   const std::shared_ptr<Watch>& trial) {
  Function& function = *launch.function;
  Context& context = *function.module->context;
  const auto pages = PageTable::of(context, hardware.memory, hardware.devices.size() > 1);
  abi::Variant variant = {.block = launch.block,
                          .stackBytes = static_cast<uint32_t>(context.limits[CU_LIMIT_STACK_SIZE]),
                          .leastSharedBytes = std::bit_floor(launch.sharedBytes),
                          .hugeAllocations = hardware.memory.hasHugeAllocations(),
                          .hasPageTable = pages != nullptr,
                          .hasClusters = launch.clusterShape().volume() > 1,
                          .hooks = trial ? trial->hooks : abi::kUsualHooks};
  // A tool must see every load and fetch as the program wrote it.
  const auto allows = [&](simd::Optimisation optimisation) {
    return toolModule() == nullptr && hardware.loader.allows(optimisation);
  };
  if (function.fetches && !pages && allows(simd::Optimisation::PlainFetches))
    variant.textureKinds = hardware.textures.kinds();
  std::shared_ptr<Nanoseconds> meter;
  if (allows(simd::Optimisation::KnownPitches)) {
    Pitches::Choice choice = function.pitches.choose(launch.arguments);
    variant.knownArguments = std::move(choice.known);
    meter = std::move(choice.meter);
  }
  auto contest = hardware.loader.codeFor(function, variant, hardware.scheduler);
  if (breaksAlignment(*contest->best().kernel, launch)) {
    variant.unalignedPointers = true;
    contest = hardware.loader.codeFor(function, variant, hardware.scheduler);
  }
  context.expectsOutput |= function.prints;
  const bool isGeneral = contest->best().kernel->runBlock == nullptr;
  std::shared_ptr<Grid> grid;
  if (isGeneral)
    grid =
        std::make_shared<GeneralGrid>(hardware, std::move(launch), contest, pages, parent, trial);
  else
    grid = std::make_shared<VectorGrid>(hardware, std::move(launch), contest, pages, parent, trial);
  grid->meter_ = std::move(meter);
  if (!isGeneral && grid->watch_ && !grid->watch_->sample.empty()) {
    variant.hooks = abi::kNoHooks;
    auto unhooked = hardware.loader.codeFor(function, variant, hardware.scheduler);
    const abi::Kernel& kernel = *unhooked->best().kernel;
    if (kernel.runBlock != nullptr && !breaksAlignment(kernel, grid->launch_))
      grid->unhooked_ = std::move(unhooked);
  }
  return grid;
}

Grid::Grid(Hardware& hardware, Launch launch, std::shared_ptr<Contest> contest,
           std::shared_ptr<const PageTable> pages, const Grid* launcher,
           std::shared_ptr<Watch> trial)
    : parent(launcher),
      hardware_(hardware),
      context_(*launch.function->module->context),
      launch_(std::move(launch)),
      contest_(std::move(contest)),
      pages_(std::move(pages)),
      id_(++hardware.lastId),
      watch_(std::move(trial)) {
  if (watch_) return;
  observer().launched(*this);
  watch_ = observer().watchLaunch(*this);
}

void Grid::conclude() {
  if (watch_) watch_->conclude();
  if (!isTrial()) watch_ = nullptr;
}

void Grid::addSequel(TaskPtr child, bool isTail) {
  if (!sequels_) sequels_ = std::make_unique<Sequels>();
  (isTail ? sequels_->tail : sequels_->early).push_back(std::move(child));
}

TaskPtr Grid::nextSequel() {
  if (!sequels_) return nullptr;
  std::deque<TaskPtr>& queue = sequels_->early.empty() ? sequels_->tail : sequels_->early;
  if (queue.empty()) return nullptr;
  TaskPtr next = std::move(queue.front());
  queue.pop_front();
  return next;
}

void Grid::run(Seat& seat) {
  try {
    if (!seat.workspace) seat.workspace = hardware_.workspaces.take();
    runBlocks(seat);
  } catch (const std::bad_alloc&) {
    if (context_.fault.exchange(CUDA_ERROR_LAUNCH_FAILED) != CUDA_SUCCESS) return;
    report(tr("kernel {0} failed: there is no memory for its blocks",
              launch_.function->displayName()));
  }
}

void Grid::account(Clock::duration time) {
  if (meter_) *meter_ += std::chrono::nanoseconds(time).count();
  if (contest_->isOver()) return;
  contest_->warm(time);
  hardware_.loader.challenge(launch_.function, contest_);
}

void Grid::reportProgress(uint32_t seconds) const {
  report(tr("kernel {0} has run for {1} s; blocks done: {2} of {3}",
            launch_.function->displayName(), seconds, finishedBlocks_.load(),
            launch_.grid.volume()));
}

abi::BlockContext Grid::describeBlock(const Seat& seat, Workspace& workspace, uint32_t rank) const {
  const uint64_t sharedBytes = launch_.function->layout.dynamicSharedOffset + launch_.sharedBytes;
  abi::BlockContext block = {
      .variables = module().variables.data(),
      .storageOffset = hardware_.memory.space().storageOffset(),
      .pageTable = pages_ ? pages_->entries() : nullptr,
      .registeredBegin = registered_.begin,
      .registeredBytes = registered_.bytes,
      .launchId = id_,
      .grid = launch_.grid,
      .cluster = launch_.clusterShape(),
      .rank = rank,
      .isInCluster = launch_.cluster.has_value(),
      .dynamicSharedBytes = launch_.sharedBytes,
      .sharedLimit = static_cast<uint32_t>(roundUp(sharedBytes, gpu().sharedGranule)),
      .isCooperative = launch_.cooperative,
      .processor = seat.index % hardware_.processorCount(),
      .processorCount = hardware_.processorCount(),
      .textures = textures_};
  workspace.furnish(block, sharedBytes, frameBytes(), launch_.arguments);
  return block;
}

abi::Dim3 indexWithin(abi::Dim3 shape, uint64_t linearIndex) {
  if (linearIndex < shape.x) return {static_cast<uint32_t>(linearIndex), 0, 0};
  const uint64_t row = linearIndex / shape.x;
  return {static_cast<uint32_t>(linearIndex % shape.x), static_cast<uint32_t>(row % shape.y),
          static_cast<uint32_t>(row / shape.y)};
}

void Grid::fail(const Trap& trap, const jit::LinkedKernel& code, const abi::BlockContext& block,
                const Workspace& workspace) {
  const std::lock_guard lock(hardware_.scheduler.mutex());
  if (isCancelled()) return;
  if (isTrial()) return watch_->hasFailed.store(true);
  context_.fault = trap.result;
  const Evidence evidence = {trap, launch_, code, block, workspace, hardware_.memory};
  if (observer().faulted({*this, &evidence, trap.isDeadlock ? tr(kBarrierDeadlock) : ""})) return;
  if (trap.what == nullptr || trap.result == CUDA_ERROR_ASSERT) return;
  const auto [file, line, text] = diagnose(evidence);
  report(line != 0 ? file + ":" + std::to_string(line) + ": " + text : text);
}

}  // namespace lockstep::device
