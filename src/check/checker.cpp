// The checker as the CPU device sees it: it follows the commands, the launches and the allocations.
#include <thread>

#include "check/command_order.h"
#include "check/ending.h"
#include "check/host_events.h"
#include "check/kernel_events.h"
#include "check/progress.h"
#include "check/transfers.h"
#include "check/uses.h"
#include "cpu/kernel/grid.h"
#include "cpu/memory/copy_plan.h"
#include "cpu/observer.h"
#include "support/language.h"

namespace lockstep::check {
namespace {

using namespace std::chrono_literals;
using cpu::Allocation;

constexpr uint64_t kLeastGap = 128 * cpu::kMiB;
/// Each takes several of the process's 65,530 mappings.
constexpr uint64_t kMaxIsolatedAllocations = 8192;
constexpr size_t kMaxRetiredHandles = 4096;
constexpr auto kPatienceAtExit = 2s;

/// What a thread is giving to a stream.
struct AtHand {
  const cpu::Node* node = nullptr;
  Issue issue;
  bool isNode = false, isHostFunction = false, runsNow = false;
};

bool touchesMemory(const cpu::Command& command) {
  return std::visit(
      []<class Work>(const Work&) {
        return std::same_as<Work, cpu::Launch> || std::same_as<Work, CUDA_MEMCPY3D> ||
               std::same_as<Work, CUDA_MEMSET_NODE_PARAMS> || std::same_as<Work, cpu::Free> ||
               std::same_as<Work, cpu::Branch> || std::same_as<Work, abi::LibraryCall>;
      },
      command);
}

Region::Kind kindOf(Allocation::Kind kind) {
  switch (kind) {
    case Allocation::Kind::Device: break;
    case Allocation::Kind::Managed: return Region::Kind::Managed;
    case Allocation::Kind::Pinned: return Region::Kind::Pinned;
    case Allocation::Kind::Registered: return Region::Kind::Registered;
    case Allocation::Kind::Mapped: return Region::Kind::Mapped;
  }
  return Region::Kind::Device;
}

class Checker final : public cpu::Observer {
 public:
  explicit Checker(cpu::System& system) : state_(system) {
    theState = &state_;
    watchForCrashes();
  }

  std::shared_ptr<lower::Hooks> hooksFor(const cpu::Function& kernel) override {
    return createHooks(kernel.module->source, kernel.layout);
  }

  /// Only there do lanes really wait for each other, wherever they are in the code.
  void adjust(simd::Settings& settings) const override { settings.forceGeneral = true; }

  /// So that the findings are the same in every run.
  uint32_t seats(uint32_t) const override { return 1; }

  void* findSymbol(std::string_view name) const override {
    for (const auto find :
         {findAccessEvent, findDefinednessEvent, findSyncEvent, findServiceEvent}) {
      if (void* event = find(name)) return event;
    }
    return nullptr;
  }

  void requested(const cpu::Command& command) override {
    const std::lock_guard lock(state_.mutex);
    checkRequest(state_, command);
  }

  void nodeAdded(const cpu::Node& node) override {
    const std::lock_guard lock(state_.mutex);
    order_.noteNode(node);
  }

  void beforeNode(const cpu::Node& node) override { atHand().node = &node; }

  void beforeCommand(cpu::Stream& stream, const cpu::Command& command,
                     const AddTask& add) override {
    std::unique_lock lock(state_.mutex);
    childIsTail.reset();
    AtHand& mine = atHand();
    mine.isNode = mine.node != nullptr;
    mine.issue =
        order_.begin(stream, command, std::exchange(mine.node, nullptr), touchesMemory(command));
    mine.isHostFunction = std::holds_alternative<CUDA_HOST_NODE_PARAMS>(command);
    if (!touchesMemory(command)) return;

    // Work runs at once, so that a fault is found in the same place each time. But a kernel may be
    // waiting for something that the host has yet to do.
    const auto* launch = std::get_if<cpu::Launch>(&command);
    const bool isAlone = stream.context->streams.empty() && !hasHostVisibleMemory_;
    const bool mayWait = launch != nullptr ? kernelOf(launch->function).mayWait
                                           : std::holds_alternative<cpu::Branch>(command);
    mine.runsNow = state_.system.isIdle(stream) && (isAlone || !mayWait);
    const auto check = checkAtItsTurn(command);
    if (!check) return;
    auto action = std::make_shared<cpu::Action>([this, check, issue = mine.issue] {
      const std::lock_guard lock(state_.mutex);
      check(issue);
    });
    lock.unlock();
    add(action);
  }

  WatchOperand watch(cpu::Stream&, const abi::LibraryCall& call) override {
    return [this, name = call.name, issue = atHand().issue](const abi::Operand& operand) {
      const std::lock_guard lock(state_.mutex);
      return checkOperand(state_, name, operand, issue);
    };
  }

  HostFunction aroundHostFunction(cpu::Stream& stream, HostFunction function) override {
    const std::lock_guard lock(state_.mutex);
    // A callback is no command.
    const Issue issue = std::exchange(atHand().isHostFunction, false)
                            ? atHand().issue
                            : order_.begin(stream, cpu::Nothing(), nullptr, false);
    countQueued(1);
    return [this, issue, function](CUresult fault) {
      runHostFunction(state_, issue, [&] { function(fault); });
      countQueued(-1);
    };
  }

  void afterCommand(cpu::Stream& stream, const cpu::Command& command, const AddTask& add) override {
    if (const auto* run = std::get_if<cpu::RunGraph>(&command)) {
      const std::lock_guard lock(state_.mutex);
      order_.endGraph(stream, *run->graph);
    }
    if (!touchesMemory(command)) return;
    countQueued(1);
    add(std::make_shared<cpu::Action>([this] { countQueued(-1); }));
    const bool isNode = atHand().isNode;
    if (atHand().runsNow) state_.system.scheduler.wait(stream.last);
    // A copy to pageable memory has ended when its call returns, unless it is a node.
    if (const auto plan = planOf(command); plan && plan->toPageable && !isNode) waited(stream);
  }

  void handleDestroyed(const std::weak_ptr<const void>& object) override {
    if (retiredHandles_.size() == kMaxRetiredHandles) retiredHandles_.pop_front();
    retiredHandles_.push_back(object);
  }

  void waited(const cpu::Stream& stream) override { hostAwaits(stream); }
  void waited(const cpu::Context& context) override { hostAwaits(context); }
  void waited(const cpu::Event& event) override { hostAwaits(event); }

  void launched(const cpu::Grid& grid) override {
    const std::lock_guard lock(state_.mutex);
    const cpu::Launch& request = grid.launch();
    Kernel& kernel = kernelOf(request.function);
    Launch launch = {static_cast<uint32_t>(state_.launches.size() + 1), &kernel, request.grid,
                     request.block};
    if (const auto isTail = std::exchange(childIsTail, std::nullopt)) {
      // A kernel's child is part of the same step of the stream.
      const Launch& parent = *state_.running->launch;
      launch.producer = parent.producer;
      launch.stamp = parent.stamp;
      launch.past = parent.past;
      launch.parent = parent.number;
      if (!*isTail) launch.launchedAt = state_.clock.tick();
    } else {
      const Issue& issue = atHand().issue;
      launch.producer = &producerOf(kernel, issue.site);
      launch.stamp = issue.stamp;
      launch.past = issue.past;
    }
    if (request.function->prints) printer_ = launch.producer;
    launch.producer->isExcused |= request.function->prints || kernel.isLibrary;
    launchOf_[&grid] = &state_.launches.emplace_back(std::move(launch));
  }

  void blockBegins(const abi::BlockContext& context, const abi::Kernel& code) override {
    const std::lock_guard lock(state_.mutex);
    Block& block = state_.blocks[&context];
    block.begin(context, *launchOf_.at(&cpu::gridOf(context)), code);
    state_.switchTo(block);
    block.beganAt = block.resumedAt;
  }

  void blockEnds(const abi::BlockContext& context) override {
    const std::lock_guard lock(state_.mutex);
    Launch& launch = *state_.blocks[&context].launch;
    if (++launch.blocksEnded == launch.grid.volume()) launchOf_.erase(&cpu::gridOf(context));
    progress_.update(state_, launch);
  }

  bool trapped(const abi::BlockContext& context, const cpu::Trap& trap) override {
    const std::lock_guard lock(state_.mutex);
    state_.wasStopped = true;
    progress_.erase();
    if (trap.what == nullptr || !std::string_view(trap.what).starts_with("is deadlocked"))
      return false;
    return reportDeadlock(state_.blocks[&context],
                          tr("its threads wait at barriers or warp-wide operations that not all "
                             "of the expected threads can reach"));
  }

  bool deadlocked(const cpu::Grid& grid, const std::string& cause) override {
    const std::lock_guard lock(state_.mutex);
    state_.wasStopped = true;
    const Block* first = nullptr;
    for (const auto& [context, block] : state_.blocks) {
      if (block.launch == launchOf_.at(&grid) && (first == nullptr || block.number < first->number))
        first = &block;
    }
    return first != nullptr && reportDeadlock(*first, cause);
  }

  void allocated(const Allocation& allocation) override {
    const std::lock_guard lock(state_.mutex);
    const cpu::Memory& memory = state_.system.memory;
    const uint64_t address = allocation.range.begin;
    const bool isFresh = !allocation.internal && !allocation.imported &&
                         allocation.kind != Allocation::Kind::Registered &&
                         allocation.kind != Allocation::Kind::Mapped;
    Region region = {.kind = allocation.internal   ? Region::Kind::Internal
                             : allocation.imported ? Region::Kind::Mapped
                                                   : kindOf(allocation.kind),
                     .range = allocation.range,
                     .storage = allocation.isHostVisible() ? reinterpret_cast<std::byte*>(address)
                                                           : memory.storageOf(address),
                     .context = allocation.context,
                     .isHostVisible = allocation.isHostVisible(),
                     .isOwned = isFresh && !allocation.heldByGraph};
    if (!allocation.internal) region.site = region.madeAt = state_.stacks.here();
    try {
      region.createShadow(!isFresh);
    } catch (const std::bad_alloc&) {
      giveUp(state_,
             tr("the checker has no memory for the shadow of an allocation of {0}, which is "
                "7 times as large; check a smaller input",
                bytesText(allocation.range.bytes)));
    }
    state_.regions.add(std::move(region));
    hasHostVisibleMemory_ |= allocation.isHostVisible();
    state_.deviceRange = memory.space().deviceRange();
    const bool watchesAll = allocation.kind == Allocation::Kind::Registered ||
                            state_.hostChecks.watchedBytes == UINT64_MAX;
    state_.hostChecks.watchedBegin = watchesAll ? 0 : state_.deviceRange.begin;
    state_.hostChecks.watchedBytes = watchesAll ? UINT64_MAX : state_.deviceRange.bytes;
  }

  void freed(const Allocation& allocation) override {
    const std::lock_guard lock(state_.mutex);
    Region* region = state_.regions.at(allocation.range.begin);
    if (region == nullptr) return;
    if (region->kind == Region::Kind::Heap) state_.heapBytes -= region->range.bytes;
    if (region->freedAt == nullptr && !allocation.internal) region->freedAt = state_.stacks.here();
    region->retire();
    ++state_.generation;
  }

  void exported(const Allocation& allocation) override {
    const std::lock_guard lock(state_.mutex);
    Region& region = *state_.regions.at(allocation.range.begin);
    region.markWritten(region.range);
    region.noteRead();
    region.isExported = true;
  }

  void freeRequested(uint64_t address, Allocation::Kind kind) override {
    const Allocation* allocation = state_.system.memory.find(address);
    // A pointer from another process's pool is given back with cudaFree.
    if (kind == Allocation::Kind::Registered || (allocation != nullptr && allocation->imported))
      return;
    const std::lock_guard lock(state_.mutex);
    Region* region = state_.regions.at(address);
    const CallStack* site = state_.stacks.here();
    auto finding = describeBadFree(region, address, kindOf(kind),
                                   kind == Allocation::Kind::Pinned ? "cudaFreeHost" : "cudaFree");
    if (!finding) {
      region->freedAt = site;
      return;
    }
    noteRefusal(reportAt(state_, site, Kind::InvalidFree, [&] { return *finding; }));
  }

  void resetting(const cpu::Context& context) override {
    const std::lock_guard lock(state_.mutex);
    state_.streams.hostAwaits(context);
    reportLeaks(state_, &context);
  }

  uint64_t gapAfter(uint64_t bytes) override {
    if (!retiresAddresses()) return 0;
    const uint64_t gap = std::max(bytes, kLeastGap);
    ++isolatedAllocations_;
    isolatedBytes_ += bytes + gap;
    return gap;
  }

  bool retiresAddresses() const override {
    return isolatedAllocations_ < kMaxIsolatedAllocations &&
           isolatedBytes_ < state_.system.memory.space().deviceRange().bytes / 2;
  }

  void hostFaulted(uint64_t address) override {
    const std::lock_guard lock(state_.mutex);
    reportDevicePointer(state_, address, state_.stacks.interrupted(), Verb::Accesses, 1);
    state_.wasStopped = true;
    progress_.erase();
    conclude(state_);
  }

  void exiting() override {
    const auto deadline = cpu::Clock::now() + kPatienceAtExit;
    while (countQueued(0) > 0 && cpu::Clock::now() < deadline) std::this_thread::sleep_for(1ms);
    const std::lock_guard deviceLock(state_.system.scheduler.mutex());
    const std::lock_guard lock(state_.mutex);
    for (const cpu::Device& device : state_.system.devices) {
      if (device.primary->printed.empty() || printer_ == nullptr || state_.wasStopped) continue;
      device.primary->expectsOutput = false;
      reportAt(state_, printer_->site, Kind::LostResult, [&] {
        return Finding{{{},
                        tr("the program ends without waiting for kernel {0}, so what that prints "
                           "is lost",
                           printer_->kernel)},
                       tr("call cudaDeviceSynchronize() before the program ends")};
      });
    }
    progress_.erase();
    conclude(state_);
  }

 private:
  template <class Work>
  void hostAwaits(const Work& work) {
    const std::lock_guard lock(state_.mutex);
    state_.streams.hostAwaits(work);
    progress_.erase();
  }

  /// Not thread_local: destructors of static objects may still issue commands.
  AtHand& atHand() {
    const std::lock_guard lock(state_.mutex);
    return atHand_[std::this_thread::get_id()];
  }

  std::function<void(const Issue&)> checkAtItsTurn(const cpu::Command& command) {
    if (const auto plan = planOf(command))
      return [this, plan](const Issue& issue) { checkTransfer(state_, plan->transfer, issue); };
    if (const auto* free = std::get_if<cpu::Free>(&command))
      return [this, free = *free](const Issue& issue) {
        checkQueuedFree(state_, free.address, issue);
      };
    if (const auto* branch = std::get_if<cpu::Branch>(&command))
      return [this, branch = *branch](const Issue& issue) { order_.enterBranch(branch, issue); };
    return nullptr;
  }

  uint64_t countQueued(int change) {
    const std::lock_guard lock(state_.mutex);
    return state_.queuedCommands += change;
  }

  std::optional<cpu::CopyPlan> planOf(const cpu::Command& command) const {
    if (const auto* copy = std::get_if<CUDA_MEMCPY3D>(&command))
      return planCopy(state_.system, *copy);
    if (const auto* fill = std::get_if<CUDA_MEMSET_NODE_PARAMS>(&command))
      return planFill(state_.system, *fill);
    return std::nullopt;
  }

  Kernel& kernelOf(const std::shared_ptr<cpu::Function>& function) {
    const auto [entry, isNew] = kernels_.try_emplace(function.get(), function);
    Kernel& kernel = entry->second;
    if (!isNew) return kernel;
    const cpu::Module& module = *function->module;
    for (size_t i = 0; i < module.variables.size(); ++i) {
      Region* region = state_.regions.at(module.variables[i]);
      if (region != nullptr && region->variable.empty())
        region->variable = variableName(module.source.variables[i].name);
    }
    return kernel;
  }

  Producer& producerOf(const Kernel& kernel, const CallStack* site) {
    Producer*& producer = producerOf_[{&kernel, site}];
    if (producer == nullptr) producer = &state_.producers.emplace_back(Producer{site, kernel.name});
    return *producer;
  }

  bool reportDeadlock(const Block& block, const std::string& cause) {
    if (block.waitingSite == kNoSite) return false;
    reportAt(block, block.waitingSite, Kind::Barrier, [&] {
      return Finding{
          {{}, tr("kernel {0} is deadlocked: {1}", block.kernel().name, cause)},
          tr("threads wait here for others, which wait elsewhere, have ended or cannot start")};
    });
    return state_.findings.options().wants(Kind::Barrier);
  }

  State state_;
  CommandOrder order_{state_};
  Progress progress_{state_.findings.options()};
  std::map<const cpu::Function*, Kernel> kernels_;
  std::map<std::pair<const Kernel*, const CallStack*>, Producer*> producerOf_;
  std::map<const cpu::Grid*, Launch*> launchOf_;
  std::map<std::thread::id, AtHand> atHand_;
  std::deque<std::weak_ptr<const void>> retiredHandles_;
  const Producer* printer_ = nullptr;
  uint64_t isolatedAllocations_ = 0, isolatedBytes_ = 0;
  bool hasHostVisibleMemory_ = false;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it needs only one node of a map.
const cpu::ObserverKind kChecker("check",
                                 [](cpu::System& system) -> std::unique_ptr<cpu::Observer> {
                                   return std::make_unique<Checker>(system);
                                 });

}  // namespace

}  // namespace lockstep::check
