// From thread IR to machine code for the CPU.
#pragma once

#include <functional>
#include <vector>

#include "abi/kernel.h"
#include "jit/simd/settings.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace lockstep::simd {

/// Makes a kernel's thread IR in `module`, as a `void()` function beside the functions it calls.
using ThreadIrSource = std::function<llvm::Function*(llvm::Module& module)>;

/// Returns a position-independent ELF object with DWARF line tables. It defines
/// abi::kKernelSymbol, and needs the services and the C and compiler support libraries.
/// Several threads may call this at once.
std::vector<char> compileKernel(const ThreadIrSource& source, const abi::Variant& variant,
                                const Settings& settings);

}  // namespace lockstep::simd
