// Finds the machine code for a launch: in memory, on disk, or by compiling it.
#pragma once

#include "device/execution/module.h"
#include "device/streams/scheduler.h"
#include "device/streams/sync.h"
#include "jit/cache/disk_cache.h"
#include "jit/simd/pipeline.h"
#include "ptx/analysis/kernel_text.h"

namespace lockstep::device {

class KernelLoader {
 public:
  /// Reads the environment. Throws UserError.
  KernelLoader();

  /// Lets go of `mutex` unless the variant is loaded already. Throws Failure.
  std::shared_ptr<const jit::LinkedKernel> codeFor(Function& function, const abi::Variant& variant,
                                                   Scheduler& scheduler);

 private:
  std::shared_ptr<const jit::LinkedKernel> load(const Function& function,
                                                const abi::Variant& variant);
  jit::Digest keyOf(const Function& function, const ptx::KernelText& kernel,
                    const abi::Variant& variant) const;

  const simd::Settings settings_;
  const bool explains_;
  const jit::DiskCache cache_;
  std::once_flag prepared_;  ///< A program that launches nothing does not pay for the next two.
  std::string compilerKey_;
  std::optional<jit::Linker> linker_;
};

}  // namespace lockstep::device
