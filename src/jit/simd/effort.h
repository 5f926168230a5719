// Some kernels would take minutes to compile well. They get slower code instead.
#pragma once

#include "jit/simd/regions/regions.h"

namespace lockstep::simd {

struct Effort {
  bool optimisesIr = true;
  bool optimisesMachineCode = true;
};

/// The vectoriser learns its part from each region's attributes. With MinSize it makes no second
/// copies and unrolls no lanes, and with OptimizeNone it leaves its variables in memory.
Effort chooseEffort(const Regions& regions, Compilation& compilation);

}  // namespace lockstep::simd
