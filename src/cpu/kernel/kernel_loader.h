// Finds the machine code for a launch: in memory, on disk, or by compiling it.
#pragma once

#include "cpu/kernel/disk_cache.h"
#include "cpu/kernel/module.h"
#include "cpu/schedule/scheduler.h"
#include "cpu/schedule/sync.h"
#include "simd/pipeline.h"

namespace lockstep::cpu {

class KernelLoader {
 public:
  /// Reads the environment. Throws UserError.
  KernelLoader();

  /// Lets go of `mutex` unless the variant is loaded already. Throws Failure.
  std::shared_ptr<const LinkedKernel> codeFor(Function& function, const abi::Variant& variant,
                                              Scheduler& scheduler);

 private:
  std::shared_ptr<const LinkedKernel> load(const Function& function, const abi::Variant& variant);
  Digest keyOf(const Function& function, const abi::Variant& variant) const;

  const simd::Settings settings_;
  const bool explains_;
  const DiskCache cache_;
  std::once_flag prepared_;  ///< A program that launches nothing does not pay for the next two.
  std::string compilerKey_;
  std::optional<Linker> linker_;
};

}  // namespace lockstep::cpu
