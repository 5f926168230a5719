// The checker as the CPU device sees it. It decides when each command runs and is checked, and
// passes the device's other events on to the parts that follow them.
#include <thread>

#include "check/allocations.h"
#include "check/command_order.h"
#include "check/ending.h"
#include "check/grids.h"
#include "check/hooks/instrumentation.h"
#include "check/host_events.h"
#include "check/kernel_events.h"
#include "check/progress.h"
#include "check/transfers.h"
#include "cpu/memory/copy_plan.h"
#include "cpu/observer.h"
#include "cpu/system.h"

namespace lockstep::check {
namespace {

using namespace std::chrono_literals;
using cpu::Allocation;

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
    const bool isAlone = stream.context->streams.empty() && !allocations_.hasHostVisibleMemory();
    const bool mayWait = launch != nullptr ? grids_.kernelOf(launch->function).mayWait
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
    if (const auto* words = std::get_if<cpu::WordSteps>(&command)) {
      add(std::make_shared<cpu::Action>([this, words = *words] {
        const std::lock_guard lock(state_.mutex);
        noteWordSteps(state_, words);
      }));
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
    grids_.launched(grid, atHand().issue);
  }

  void blockBegins(const abi::BlockContext& context, const abi::Kernel& code) override {
    const std::lock_guard lock(state_.mutex);
    grids_.blockBegins(context, code);
  }

  void blockEnds(const abi::BlockContext& context) override {
    const std::lock_guard lock(state_.mutex);
    progress_.update(state_, grids_.blockEnds(context));
  }

  bool trapped(const cpu::Evidence& evidence) override {
    const std::lock_guard lock(state_.mutex);
    progress_.erase();
    return grids_.trapped(evidence);
  }

  bool deadlocked(const cpu::Grid& grid, const std::string& cause) override {
    const std::lock_guard lock(state_.mutex);
    return grids_.deadlocked(grid, cause);
  }

  void allocated(const Allocation& allocation) override {
    const std::lock_guard lock(state_.mutex);
    allocations_.allocated(allocation);
  }

  void freed(const Allocation& allocation) override {
    const std::lock_guard lock(state_.mutex);
    allocations_.freed(allocation);
  }

  void exported(const Allocation& allocation) override {
    const std::lock_guard lock(state_.mutex);
    allocations_.exported(allocation);
  }

  bool explainsRefusals() const override { return true; }

  void freeRequested(uint64_t address, Allocation::Kind kind) override {
    const std::lock_guard lock(state_.mutex);
    allocations_.freeRequested(address, kind);
  }

  uint64_t gapAfter(uint64_t bytes) override { return allocations_.gapAfter(bytes); }
  bool retiresAddresses() const override { return allocations_.retiresAddresses(); }

  void resetting(const cpu::Context& context) override {
    const std::lock_guard lock(state_.mutex);
    state_.streams.hostAwaits(context);
    reportLeaks(state_, &context);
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
    grids_.reportLostOutput();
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

  State state_;
  CommandOrder order_{state_};
  Grids grids_{state_};
  Allocations allocations_{state_};
  Progress progress_{state_.findings.options()};
  std::map<std::thread::id, AtHand> atHand_;
  std::deque<std::weak_ptr<const void>> retiredHandles_;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it needs only one node of a map.
const cpu::ObserverKind kChecker("check",
                                 [](cpu::System& system) -> std::unique_ptr<cpu::Observer> {
                                   return std::make_unique<Checker>(system);
                                 });

}  // namespace

}  // namespace lockstep::check
