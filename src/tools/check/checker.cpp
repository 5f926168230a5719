// The checker as the CPU device sees it. It decides when each command runs and is checked, and
// passes the device's other events on to the parts that follow them.
#include <thread>

#include <llvm/Support/SaveAndRestore.h>
#include "device/base/observer.h"
#include "device/execution/grid.h"
#include "device/execution/hardware.h"
#include "device/units/copy_plan.h"
#include "tools/check/hooks/instrumentation.h"
#include "tools/check/host/allocations.h"
#include "tools/check/host/command_order.h"
#include "tools/check/host/ending.h"
#include "tools/check/host/host_events.h"
#include "tools/check/host/libraries.h"
#include "tools/check/host/progress.h"
#include "tools/check/host/scripts.h"
#include "tools/check/host/transfers.h"
#include "tools/check/kernel/events.h"
#include "tools/check/kernel/grids.h"
#include "tools/check/screen/screen.h"
#include "tools/check/screen/screen_code.h"

namespace lockstep::check {
namespace {

using namespace std::chrono_literals;
using device::Allocation;

constexpr auto kPatienceAtExit = 2s;

/// A pool would not have waited for the device, so a race must still show.
thread_local bool isFreeingToPool = false;

bool touchesMemory(const device::Command& command) {
  return std::visit(
      []<class Work>(const Work&) {
        return std::same_as<Work, device::Launch> || std::same_as<Work, CUDA_MEMCPY3D> ||
               std::same_as<Work, CUDA_MEMSET_NODE_PARAMS> || std::same_as<Work, device::Free> ||
               std::same_as<Work, device::Branch> || std::same_as<Work, abi::LibraryCall>;
      },
      command);
}

Trial* trialOf(const abi::BlockContext& block) {
  const device::Grid& grid = device::gridOf(block);
  return grid.isTrial() ? static_cast<Trial*>(grid.watch()) : nullptr;
}

class Checker final : public device::Observer {
 public:
  /// One launch at a time, on one core, gives the same findings in every run. Only in the general
  /// schedule do lanes really wait for each other, wherever they are in the code.
  explicit Checker(device::Hardware& hardware)
      : Observer({.takesTurns = true,
                  .reportsWhenInterrupted = true,
                  .ownsTerminal = true,
                  .forcesGeneralSchedule = true,
                  .explainsRefusals = true,
                  .isolatesAllocations = true,
                  .retiresHandles = true}),
        state_(hardware) {
    theState = &state_;
    watchForCrashes();
  }

  std::shared_ptr<lower::Hooks> hooksFor(const device::Function& kernel, uint32_t which) override {
    if (which != abi::kUsualHooks)
      return createScreenHooks(kernel.module->source, kernel.layout, Way{which});
    return createHooks(kernel.module->source, kernel.layout);
  }

  void* findSymbol(std::string_view name) const override {
    if (name == abi::kHostChecksSymbol) return reinterpret_cast<void*>(startHostChecks);
    for (const auto find : {findAccessEvent, findDefinednessEvent, findSyncEvent, findBarrierEvent,
                            findAsyncEvent, findServiceEvent, findScriptService}) {
      if (void* event = find(name)) return event;
    }
    return nullptr;
  }

  void requested(const device::Command& command) override {
    const std::lock_guard lock(state_.mutex);
    checkRequest(state_, command);
  }

  void nodeAdded(const device::Node& node) override {
    const std::lock_guard lock(state_.mutex);
    order_.noteNode(node);
  }

  void enqueue(const Step& step, device::Command&& command) override {
    if (!isInBody(step.stream)) state_.hardware.scheduler.wait(std::exchange(slowWork_, nullptr));
    while (isScreening_) {
      const device::Unlocked unlocked(state_.hardware.scheduler.mutex());
      std::this_thread::sleep_for(100us);
    }
    device::Stream& stream = step.stream;
    std::unique_lock lock(state_.mutex);
    childIsTail.reset();
    const bool isChecked = touchesMemory(command);
    const Issue issue = issueAtHand() = order_.begin(stream, command, step.node, isChecked);
    const bool runsNow = isChecked && mayRunAtOnce(stream, command);
    const auto plan = planOf(state_.hardware.copies, command);
    const auto check = checkAtItsTurn(command, plan, issue);
    watch(command, issue);
    lock.unlock();

    if (const auto* launch = std::get_if<device::Launch>(&command);
        launch != nullptr && runsNow && countQueued(0) == 0) {
      const llvm::SaveAndRestore screening(isScreening_, true);
      if (screen_.passes(step, *launch, issue)) return showProgress();
    }
    if (check) step.add(locked([check, issue] { check(issue); }));
    step.perform(device::Command(command));

    if (const auto* run = std::get_if<device::RunGraph>(&command)) {
      const std::lock_guard again(state_.mutex);
      order_.endGraph(stream, *run->graph);
    }
    if (const auto* words = std::get_if<device::WordSteps>(&command))
      step.add(locked([this, words = *words] { noteWordSteps(state_, words); }));
    if (!isChecked) return;
    countQueued(1);
    step.add(locked([this] { countQueued(-1); }));
    if (runsNow) await(stream.last, command);
    // A copy to pageable memory has ended when its call returns, unless it is a node.
    if (plan && plan->toPageable && step.node == nullptr) waited(&stream);
  }

  void waited(Work work) override {
    const std::lock_guard lock(state_.mutex);
    if (isFreeingToPool) return;
    std::visit([this](const auto* done) { state_.streams.hostAwaits(*done); }, work);
    progress_.erase();
  }

  void readsTime(const device::Event& event) override {
    const std::lock_guard lock(state_.mutex);
    checkTimeOf(state_, event);
  }

  void launched(const device::Grid& grid) override {
    const std::lock_guard lock(state_.mutex);
    grids_.launched(grid, issueAtHand());
  }

  std::unique_ptr<device::Watch> watchLaunch(const device::Grid&) override {
    auto watch = std::make_unique<device::Watch>();
    watch->isInOrder = true;
    return watch;
  }

  void blockBegins(const abi::BlockContext& context, const abi::Kernel& code) override {
    if (const Trial* trial = trialOf(context)) return trial->blockBegins(context);
    const std::lock_guard lock(state_.mutex);
    grids_.blockBegins(context, code);
  }

  void blockEnds(const abi::BlockContext& context) override {
    if (Trial* trial = trialOf(context)) return trial->blockEnds(context);
    const std::lock_guard lock(state_.mutex);
    progress_.update(state_, grids_.blockEnds(context));
  }

  bool faulted(const device::Fault& fault) override {
    const std::lock_guard lock(state_.mutex);
    progress_.erase();
    return grids_.faulted(fault);
  }

  void changed(const Allocation& allocation, Change change) override {
    const std::lock_guard lock(state_.mutex);
    switch (change) {
      case Change::Made: return allocations_.allocated(allocation);
      case Change::Exported: return allocations_.exported(allocation);
      case Change::FreeAsked:
        return allocations_.freeRequested(allocation.range.begin, allocation.kind);
      case Change::Freed: return allocations_.freed(allocation);
    }
  }

  bool freesToPool() override {
    const std::lock_guard lock(state_.mutex);
    return isFreeingToPool = state_.isScript;
  }

  void resetting(const device::Context& context) override {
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

  void callEnds() override { isFreeingToPool = false; }

  void callBegins(Purpose purpose) override {
    if (purpose != Purpose::Other) askScript(purpose == Purpose::Launch);
  }

  void interrupted(int signal) override { concludeAtSignal(state_, signal); }

  void exiting() override {
    const auto deadline = device::Clock::now() + kPatienceAtExit;
    while (countQueued(0) > 0 && device::Clock::now() < deadline) std::this_thread::sleep_for(1ms);
    const std::lock_guard deviceLock(state_.hardware.scheduler.mutex());
    const std::lock_guard lock(state_.mutex);
    grids_.reportLostOutput();
    progress_.erase();
    conclude(state_);
  }

 private:
  void showProgress() {
    const std::lock_guard lock(state_.mutex);
    progress_.update(state_, state_.launches.back());
  }

  /// Not thread_local: destructors of static objects may still issue commands.
  Issue& issueAtHand() { return issues_[std::this_thread::get_id()]; }

  device::TaskPtr locked(std::function<void()> action) {
    return std::make_shared<device::Action>([this, action = std::move(action)] {
      const std::lock_guard lock(state_.mutex);
      action();
    });
  }

  /// Work runs at once, so that a fault is found in the same place each time. But a kernel may be
  /// waiting for something that the host has yet to do.
  bool mayRunAtOnce(const device::Stream& stream, const device::Command& command) {
    if (const auto* call = std::get_if<abi::LibraryCall>(&command); call && call->waitsForOthers)
      return false;
    const bool isAlone = stream.context->streams.empty() && !allocations_.hasHostVisibleMemory();
    return isIdle(stream) && (isAlone || !mayWait(command));
  }

  bool mayWait(const device::Command& command) {
    const auto* launch = std::get_if<device::Launch>(&command);
    return launch != nullptr ? grids_.kernelOf(launch->function).mayWait
                             : std::holds_alternative<device::Branch>(command);
  }

  /// `main` may be about to end, and leave a kernel running. Else the next command waits for it.
  void await(const device::TaskPtr& task, const device::Command& command) {
    device::Scheduler& scheduler = state_.hardware.scheduler;
    if (!mayWait(command)) return scheduler.wait(task);
    if (!scheduler.watch(task, kPatienceAtExit)) slowWork_ = task;
  }

  /// Puts the checker around the code that a command calls: a host function, or a library's plan.
  void watch(device::Command& command, const Issue& issue) {
    if (const auto* function = std::get_if<CUDA_HOST_NODE_PARAMS>(&command))
      command = device::callbackFor(*function);
    if (auto* callback = std::get_if<device::Callback>(&command)) {
      countQueued(1);
      callback->call = [this, issue, call = callback->call](CUresult fault) {
        runHostFunction(state_, issue, [&] { call(fault); });
        countQueued(-1);
      };
    }
    if (auto* call = std::get_if<abi::LibraryCall>(&command)) watchLibrary(state_, *call, issue);
  }

  std::function<void(const Issue&)> checkAtItsTurn(const device::Command& command,
                                                   const std::optional<device::CopyPlan>& plan,
                                                   const Issue& now) {
    if (plan) {
      return [this, plan, unwritten = checkHostMemory(state_, *plan, now)](const Issue& issue) {
        checkTransfer(state_, plan->transfer, unwritten, issue);
      };
    }
    if (const auto* free = std::get_if<device::Free>(&command))
      return [this, free = *free](const Issue& issue) {
        checkQueuedFree(state_, free.address, issue);
      };
    if (const auto* branch = std::get_if<device::Branch>(&command))
      return [this, branch = *branch](const Issue& issue) { order_.enterBranch(branch, issue); };
    return nullptr;
  }

  uint64_t countQueued(int change) {
    const std::lock_guard lock(state_.mutex);
    return state_.queuedCommands += change;
  }

  State state_;
  CommandOrder order_{state_};
  Grids grids_{state_};
  Screen screen_{state_, grids_};
  bool isScreening_ = false;
  Allocations allocations_{state_};
  Progress progress_{state_.findings.options()};
  std::map<std::thread::id, Issue> issues_;
  device::TaskPtr slowWork_;
};

}  // namespace

extern "C" device::Observer* lockstepCreateObserver(device::Hardware& hardware) {
  return new Checker(hardware);
}

}  // namespace lockstep::check
