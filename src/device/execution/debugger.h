// An observer that also compiles the kernels, and chooses which of a block's threads runs next.
#pragma once

#include "device/base/observer.h"
#include "device/execution/general_block.h"
#include "device/execution/module.h"

namespace lockstep::device {

class Debugger : public Observer {
 public:
  using Observer::Observer;

  /// In place of src/jit/simd and the cache, without the lock. The kernel has the general schedule.
  virtual std::shared_ptr<const jit::LinkedKernel> load(const Function& function,
                                                        const abi::Variant& variant,
                                                        jit::Linker& linker) = 0;

  /// Runs the block's threads until none is ready.
  virtual void runReadyThreads(GeneralBlock& block, const abi::BlockContext& context) = 0;
};

/// Null unless the observer is one.
inline Debugger* debugger() {
  return toolModule() != nullptr ? dynamic_cast<Debugger*>(&observer()) : nullptr;
}

}  // namespace lockstep::device
