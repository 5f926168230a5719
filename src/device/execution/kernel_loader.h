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

  bool allows(simd::Optimisation optimisation) const { return settings_.allows(optimisation); }

  /// Lets go of `mutex` unless the variant is loaded already. Throws Failure.
  std::shared_ptr<Contest> codeFor(Function& function, const abi::Variant& variant,
                                   Scheduler& scheduler);

  /// Compiles the next challenger on the side, if one is due. Needs no lock.
  void challenge(const std::shared_ptr<Function>& function,
                 const std::shared_ptr<Contest>& contest);

  /// Keeps a round's outcome for later runs of the program. Needs no lock.
  void settle(const Function& function, const Contest& contest,
              const Contest::Verdict& verdict) const;

 private:
  std::shared_ptr<Contest> load(const Function& function, const abi::Variant& variant);
  std::shared_ptr<const jit::LinkedKernel> compile(const Function& function,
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
