// From PTX to the debugger's machine code. src/jit/lower says what each instruction means, as for a
// plain run. The thread IR then stays scalar and unoptimised, and keeps its functions.
#pragma once

#include <vector>

#include "tools/debug/kernel_code.h"

namespace lockstep::debug {

struct CompiledKernel {
  /// ELF with DWARF. Its abi::Kernel has only `runBlock`, which is a thread's first function.
  std::vector<char> object;
  uint64_t frameBytes = 0;
  ThreadNeeds needs;
};

/// The result holds addresses of this process, and so cannot be cached.
CompiledKernel compile(const device::Function& function, const abi::Variant& variant);

}  // namespace lockstep::debug
