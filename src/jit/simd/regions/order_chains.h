#pragma once

#include "jit/simd/ir.h"

namespace lockstep::simd {

/// A GPU thread may keep 64 sums in registers and update them in turns. Here each turn would load
/// and store its sum. So in a block that stores more values to the frame than there are
/// `registers`, this finishes one sum before it begins the next.
void orderChains(Function& region, unsigned registers);

}  // namespace lockstep::simd
