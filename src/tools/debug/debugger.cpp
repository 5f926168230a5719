// The observer behind `lockstep debug`.
#include "device/execution/debugger.h"

#include <map>
#include <set>

#include "device/execution/diagnosis.h"
#include "device/execution/grid.h"
#include "support/error.h"
#include "support/language.h"
#include "tools/debug/calls.h"
#include "tools/debug/device_view.h"
#include "tools/debug/registration.h"
#include "tools/debug/thread_block.h"

namespace lockstep::debug {
namespace {

/// Blocks without breakpoints run in step too, so that a fault finds the other threads nearby. That
/// is several times slower, so it ends after this many pauses in a launch.
constexpr uint64_t kPausesInStep = 1 << 20;

class Debugger final : public device::Debugger {
 public:
  Debugger()
      : device::Debugger(
            {.usesOneSeat = true, .ownsTerminal = true, .viewDeviceMemory = addToDeviceView}) {}

 private:
  std::shared_ptr<const jit::LinkedKernel> load(const device::Function& function,
                                                const abi::Variant& variant,
                                                jit::Linker& linker) override {
    return KernelCode::load(function, variant, linker);
  }

  void blockBegins(const abi::BlockContext& context, const abi::Kernel& kernel) override {
    const auto& code = static_cast<const KernelCode&>(kernel);
    if (context.launchId > latestLaunch_) {
      latestLaunch_ = context.launchId;
      session.focus = session.choice;
      pauses_ = 0;
      if (code.hasBreakpoints()) warnOfAbsentThread(device::gridOf(context).launch());
    }
    if (std::exchange(lastLaunch_, context.launchId) != context.launchId) calls::forgetPages();
    if (idle_.empty()) idle_.push_back(std::make_unique<ThreadBlock>());
    const Focus& wanted = session.openPlaces[0] != 0 ? session.choice : session.focus;
    const bool mayStop = matches(wanted.block, context.blockIndex) && code.hasBreakpoints();
    idle_.back()->begin(
        context, code, device::gridOf(context).launch().block,
        code.needs.inStep || mayStop || session.hasWatchpoints != 0 || pauses_ < kPausesInStep);
    running_[&context] = std::move(idle_.back());
    idle_.pop_back();
  }

  void runReadyThreads(device::GeneralBlock& rules, const abi::BlockContext& context) override {
    pauses_ += running_.at(&context)->runReadyThreads(rules);
  }

  /// The stop comes when the block ends, after the device has explained the fault.
  bool faulted(const device::Fault& fault) override {
    if (fault.evidence != nullptr) fault_ = fault.evidence->trap.result;
    return false;
  }

  void blockEnds(const abi::BlockContext& context) override {
    idle_.push_back(std::move(running_.extract(&context).mapped()));
    if (fault_ != CUDA_SUCCESS) idle_.back()->showFault(std::exchange(fault_, CUDA_SUCCESS));
    ThreadBlock::deactivate();
  }

  void exiting() override { awaitStoppedThreads(); }

  void warnOfAbsentThread(const device::Launch& launch) {
    const auto exists = [](abi::Dim3 index, abi::Dim3 size) {
      return index.x == Focus::kAny || (index.x < size.x && index.y < size.y && index.z < size.z);
    };
    if (exists(session.choice.block, launch.grid) && exists(session.choice.thread, launch.block))
      return;
    const std::string warning = tr(
        "breakpoints do not stop in this launch of {0}, which lacks the chosen thread: it has "
        "{1} blocks of {2} threads",
        launch.function->displayName(), device::toText(launch.grid), device::toText(launch.block));
    if (warnings_.insert(warning).second) report(warning);
  }

  std::set<std::string> warnings_;
  std::map<const abi::BlockContext*, std::unique_ptr<ThreadBlock>> running_;
  std::vector<std::unique_ptr<ThreadBlock>> idle_;
  uint64_t latestLaunch_ = 0, lastLaunch_ = 0;
  uint64_t pauses_ = 0;
  CUresult fault_ = CUDA_SUCCESS;
};

}  // namespace

extern "C" device::Observer* lockstepCreateObserver(device::Hardware&) { return new Debugger; }

}  // namespace lockstep::debug
