// The two ways of running a block's regions.
#pragma once

#include "jit/simd/regions/regions.h"

namespace lockstep::simd {

/// One function for a whole block: each region is a loop over the block's chunks.
Function* buildVectorSchedule(const Regions& regions, Compilation& compilation);

struct WarpRegion {
  Function* run;
  abi::Wait wait;
};

/// A function for each region, which the device's scheduler calls for some lanes of one warp.
SmallVector<WarpRegion> buildGeneralSchedule(const Regions& regions, Compilation& compilation);

}  // namespace lockstep::simd
