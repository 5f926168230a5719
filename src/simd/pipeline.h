// From thread IR to machine code for the CPU.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "abi/kernel.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace lockstep::simd {

/// Choices that hold for the whole process.
struct Settings {
  std::string triple;            ///< Empty: the host's.
  std::string cpu;               ///< LOCKSTEP_CPU. Empty: the host's.
  bool forceGeneral = false;     ///< LOCKSTEP_SCHEDULE=general.
  unsigned lanes = 0;            ///< LOCKSTEP_LANES. 0: chosen for each region.
  std::vector<std::string> off;  ///< LOCKSTEP_DISABLE: optimisations to leave out.
  std::string dump;              ///< LOCKSTEP_DUMP. A dump needs a real compilation, not the cache.

  /// Throws UserError for a value that means nothing.
  static Settings fromEnvironment();

  /// Differs whenever the generated code could, the host's CPU features included.
  std::string cacheKey() const;
};

/// Makes a kernel's thread IR in `module`, as a `void()` function beside the functions it calls.
using ThreadIrSource = std::function<llvm::Function*(llvm::Module& module)>;

/// Returns a position-independent ELF object with DWARF line tables. It defines
/// abi::kKernelSymbol, and needs the services and the C and compiler support libraries.
/// Several threads may call this at once.
std::vector<char> compileKernel(const ThreadIrSource& source, const abi::Variant& variant,
                                const Settings& settings);

}  // namespace lockstep::simd
