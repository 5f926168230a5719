#include "device/execution/grid.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "device/base/observer.h"
#include "device/execution/diagnosis.h"
#include "device/execution/general_grid.h"
#include "device/streams/pieces.h"
#include "gpus/model.h"
#include "support/bits.h"
#include "support/language.h"
#include "support/platform/processor.h"

namespace lockstep::device {
namespace {

/// A host thread that helps returns to its program only between runs.
constexpr uint64_t kLongestRun = 4096;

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
    const auto trap = runGuarded([&] {
      if (launch_.function->layout.flushesSubnormals) flushSubnormals();
      while (!seat.shouldLeave() && !isCancelled()) {
        const auto run = blocks_.claim(seat.index);
        if (!run) return;
        runInOrder(*run, block, owner);
      }
    });
    if (trap) fail(*trap, block, *seat.workspace);
  }

  void runInOrder(Range run, abi::BlockContext& block, BlockOwner& owner) const {
    const auto runBlock = code_->kernel->runBlock;
    Observer* const watcher = toolModule() != nullptr ? &observer() : nullptr;
    abi::Dim3& index = block.blockIndex = blockAt(run.begin);
    for (uint64_t left = run.bytes; left > 0 && !isCancelled(); --left) {
      owner.lastLaunchError = 0;
      if (watcher != nullptr) watcher->blockBegins(block, *code_->kernel);
      runBlock(&block);
      if (watcher != nullptr) watcher->blockEnds(block);
      if (++index.x < block.grid.x) continue;
      index.x = 0;
      if (++index.y < block.grid.y) continue;
      index.y = 0;
      ++index.z;
    }
  }

  Pieces blocks_{launch_.grid.volume(), hardware_.scheduler.seatCount(), kLongestRun};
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

std::shared_ptr<Grid> Grid::create(Hardware& hardware, Launch launch) {
  Function& function = *launch.function;
  Context& context = *function.module->context;
  const auto pages = PageTable::of(context, hardware.memory, hardware.devices.size() > 1);
  abi::Variant variant = {.block = launch.block,
                          .stackBytes = static_cast<uint32_t>(context.limits[CU_LIMIT_STACK_SIZE]),
                          .leastSharedBytes = std::bit_floor(launch.sharedBytes),
                          .hugeAllocations = hardware.memory.hasHugeAllocations(),
                          .hasPageTable = pages != nullptr};
  // A tool must see every load and fetch as the program wrote it.
  std::shared_ptr<Nanoseconds> meter;
  if (toolModule() == nullptr) {
    if (function.fetches && !pages) variant.textureKinds = hardware.textures.kinds();
    Pitches::Choice choice = function.pitches.choose(launch.arguments);
    variant.knownArguments = std::move(choice.known);
    meter = std::move(choice.meter);
  }
  auto code = hardware.loader.codeFor(function, variant, hardware.scheduler);
  if (breaksAlignment(*code->kernel, launch)) {
    variant.unalignedPointers = true;
    code = hardware.loader.codeFor(function, variant, hardware.scheduler);
  }
  context.expectsOutput |= function.prints;
  std::shared_ptr<Grid> grid;
  if (code->kernel->runBlock == nullptr)
    grid = std::make_shared<GeneralGrid>(hardware, std::move(launch), std::move(code), pages);
  else
    grid = std::make_shared<VectorGrid>(hardware, std::move(launch), std::move(code), pages);
  grid->meter_ = std::move(meter);
  return grid;
}

Grid::Grid(Hardware& hardware, Launch launch, std::shared_ptr<const jit::LinkedKernel> code,
           std::shared_ptr<const PageTable> pages)
    : hardware_(hardware),
      context_(*launch.function->module->context),
      launch_(std::move(launch)),
      code_(std::move(code)),
      pages_(std::move(pages)),
      id_(++hardware.lastId) {
  observer().launched(*this);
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
    const auto start = meter_ ? Clock::now() : Clock::time_point();
    runBlocks(seat);
    if (meter_) *meter_ += std::chrono::nanoseconds(Clock::now() - start).count();
  } catch (const std::bad_alloc&) {
    if (context_.fault.exchange(CUDA_ERROR_LAUNCH_FAILED) != CUDA_SUCCESS) return;
    report(tr("kernel {0} failed: there is no memory for its blocks",
              launch_.function->displayName()));
  }
}

abi::BlockContext Grid::describeBlock(const Seat& seat, Workspace& workspace) const {
  const uint64_t sharedBytes = launch_.function->layout.dynamicSharedOffset + launch_.sharedBytes;
  abi::BlockContext block = {
      .variables = module().variables.data(),
      .storageOffset = hardware_.memory.space().storageOffset(),
      .pageTable = pages_ ? pages_->entries() : nullptr,
      .registeredBegin = registered_.begin,
      .registeredBytes = registered_.bytes,
      .launchId = id_,
      .grid = launch_.grid,
      .dynamicSharedBytes = launch_.sharedBytes,
      .sharedLimit = static_cast<uint32_t>(roundUp(sharedBytes, gpus::kH100.sharedGranule)),
      .isCooperative = launch_.cooperative,
      .processor = seat.index,
      .processorCount = hardware_.scheduler.seatCount(),
      .textures = textures_};
  workspace.furnish(block, sharedBytes, code_->kernel->frameBytes, launch_.arguments);
  return block;
}

abi::Dim3 Grid::blockAt(uint64_t linearIndex) const {
  const abi::Dim3& grid = launch_.grid;
  if (linearIndex < grid.x) return {static_cast<uint32_t>(linearIndex), 0, 0};
  const uint64_t row = linearIndex / grid.x;
  return {static_cast<uint32_t>(linearIndex % grid.x), static_cast<uint32_t>(row % grid.y),
          static_cast<uint32_t>(row / grid.y)};
}

void Grid::fail(const Trap& trap, const abi::BlockContext& block, const Workspace& workspace) {
  const std::lock_guard lock(hardware_.scheduler.mutex());
  if (isCancelled()) return;
  context_.fault = trap.result;
  const Evidence evidence = {trap, launch_, *code_, block, workspace, hardware_.memory};
  if (observer().faulted({*this, &evidence, trap.isDeadlock ? tr(kBarrierDeadlock) : ""})) return;
  if (trap.what == nullptr || trap.result == CUDA_ERROR_ASSERT) return;
  const auto [file, line, text] = diagnose(evidence);
  report(line != 0 ? file + ":" + std::to_string(line) + ": " + text : text);
}

}  // namespace lockstep::device
