// How many lanes a region gets, and how they lie in the block.
#pragma once

#include "jit/simd/analysis/lane_layout.h"
#include "jit/simd/compilation.h"
#include "jit/simd/ir.h"

namespace lockstep::simd {

/// Whether the region's lanes work together, so that a chunk must be exactly a warp.
bool needsWholeWarps(Function& region, const Settings& settings);

/// `region` must be in canonical form, with its threads numbered in tiles.
LaneLayout chooseLayout(Function& region, Compilation& compilation);

/// For the general schedule: a whole warp, or a part of one if that would be much code. The
/// threads must be numbered in one dimension.
LaneLayout chooseLayoutWithinWarp(Function& region, const Compilation& compilation);

}  // namespace lockstep::simd
