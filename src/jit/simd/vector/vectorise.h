// Turns a region's code for one thread into code for a chunk of threads.
#pragma once

#include "jit/simd/analysis/lane_layout.h"
#include "jit/simd/compilation.h"
#include "jit/simd/ir.h"

namespace lockstep::simd {

/// The parameters of a vectorised region.
enum ChunkParameter : unsigned {
  kContext,      ///< const abi::BlockContext*
  kScalarsIn,    ///< What loads from kScalars read.
  kScalarsOut,   ///< What stores to kScalars write.
  kFirstThread,  ///< Three parameters: the index of the chunk's first thread in x, y and z.
  kScheduledLanes = kFirstThread + 3,  ///< What Marker::ScheduledLanes gives.
};

/// `region` must be in canonical form. All lanes start on, so it must itself send away those that
/// should not run. It is erased.
Function* vectorise(Function& region, const LaneLayout& layout, Compilation& compilation);

}  // namespace lockstep::simd
