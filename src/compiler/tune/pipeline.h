// A second optimisation of a file's device code, for GPUs alone. The CPU device and the profiler
// read the portable PTX, which stays close to the source.
#pragma once

#include <functional>
#include <string>

namespace llvm {
class Module;
class PassBuilder;
}  // namespace llvm

namespace lockstep::tune {

/// The math library asks this function which of two ways to take. It says no, except in tuned code.
constexpr const char* kIsForGpu = "__lockstep_is_for_gpu";

/// What the tuned code must have in common with the portable code.
struct Settings {
  bool fusesFreely;                                   ///< Whether any multiply and add may fuse.
  std::function<void(llvm::PassBuilder&)> addPasses;  ///< Registers those that are not LLVM's.
};

/// The tuned PTX of abi/image.h, from a module that has not been optimised yet. It changes
/// one of LLVM's global options.
std::string tunedPtx(llvm::Module& module, const Settings& settings);

/// The portable code gets this one pass too, or it would use local memory where nvcc's does not.
void keepArraysInRegisters(llvm::PassBuilder& builder);

/// Optimised as the portable code is. Empty if the module has no kernel.
std::string plainPtx(llvm::Module& module);

}  // namespace lockstep::tune
