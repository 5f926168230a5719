// Turns variables into SSA values. LLVM's mem2reg would walk the whole function once for each, so
// that its time grows with the square of a kernel's length. These look only where one is used.
#pragma once

#include "jit/simd/ir.h"

namespace lockstep::simd {

enum class Lifetime {
  Any,
  /// No variable carries a value to the next iteration of a loop that holds all its uses.
  OneIteration,
};

/// May leave some to LLVM.
void promoteVariables(Function& function, Lifetime lifetime);

}  // namespace lockstep::simd
