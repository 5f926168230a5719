// An observer that also compiles the kernels, and chooses which of a block's threads runs next.
#pragma once

#include "cpu/general_block.h"
#include "cpu/kernel/module.h"
#include "cpu/observer.h"

namespace lockstep::cpu {

class Debugger : public Observer {
 public:
  /// In place of src/simd and the cache, without the lock. The kernel has the general schedule.
  virtual std::shared_ptr<const LinkedKernel> load(const Function& function,
                                                   const abi::Variant& variant, Linker& linker) = 0;

  /// Runs the block's threads until none is ready.
  virtual void runReadyThreads(GeneralBlock& block, const abi::BlockContext& context) = 0;

  /// A debugger follows device pointers, so device memory is mapped at its device address too.
  /// These pages are such a view, and closed.
  virtual void mappedForDebugger(Range pages) = 0;
};

/// Null unless the observer is one.
inline Debugger* debugger() { return dynamic_cast<Debugger*>(observer()); }

}  // namespace lockstep::cpu
