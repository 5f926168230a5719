// A kernel as the debugger loads it.
//
// A breakpoint costs tens of microseconds for each thread that meets it, even if gdb decides not to
// stop. So the code is loaded twice, and gdb is told of one copy. Only the threads in focus run
// that *visible* copy; a million others run the *hidden* one at full speed.
#pragma once

#include <memory>

#include "device/execution/module.h"
#include "tools/debug/session.h"

namespace lockstep::debug {

/// What a thread needs to run a kernel.
struct ThreadNeeds {
  uint32_t localStart = 0;  ///< Of the first thread's local memory, in the block's frame.
  uint32_t localBytes = 0;
  uint64_t stackBytes = 0;
  bool inStep = false;  ///< Its results depend on the lanes running in step.
};

class KernelCode : public abi::Kernel {
 public:
  /// Throws UserError for a kernel that the CPU device cannot run.
  static std::shared_ptr<const jit::LinkedKernel> load(const device::Function& function,
                                                       const abi::Variant& variant,
                                                       jit::Linker& linker);

  /// Points a paused thread's return addresses into one copy.
  void show(Registers& thread) const { move(thread, hidden_, visible); }
  void hide(Registers& thread) const { move(thread, visible, hidden_); }

  bool hasBreakpoints() const;

  ThreadNeeds needs;
  Range visible;
  uint64_t entry = 0;  ///< In the visible copy.

 private:
  static void move(Registers& thread, Range from, Range to);

  Range hidden_;
  std::string original_;  ///< The visible copy, before gdb has written into it.
};

}  // namespace lockstep::debug
