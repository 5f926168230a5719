// A rough model of what a region costs with a given number of lanes.
#pragma once

#include "jit/simd/analysis/shape_analysis.h"
#include "jit/simd/target.h"

namespace lockstep::simd {

struct Cost {
  double cycles = 0;        ///< For one chunk, if each loop runs a typical number of times.
  double instructions = 0;  ///< Of machine code, with one copy of each block.
  const Instruction* crowded = nullptr;  ///< An access whose lanes overfill a set of the cache.
};

Cost estimateCost(const Flow& flow, const ShapeAnalysis& shapes, const LaneLayout& layout,
                  const Target& target);

}  // namespace lockstep::simd
