#include "simd/regions/lane_choice.h"

#include "simd/analysis/shape_analysis.h"

namespace lockstep::simd {
namespace {

/// The tile of up to `lanes` lanes that covers the block with the fewest lanes to spare.
LaneLayout tile(abi::Dim3 block, unsigned lanes) {
  lanes = std::min(lanes, bit_ceil(block.x) * bit_ceil(block.y));
  LaneLayout best{block, lanes, lanes};
  for (unsigned width = lanes / 2; width >= 1; width /= 2) {
    const LaneLayout narrower{block, lanes, width};
    if (narrower.chunks() < best.chunks() && (width >= 8 || width >= block.x)) best = narrower;
  }
  return best;
}

}  // namespace

bool needsWholeWarps(Function& region) {
  return any_of(instructions(region), [](Instruction& instruction) {
    const auto marker = markerOf(&instruction);
    // Code that relies on a warp's lanes advancing together says so with `volatile`.
    return meetsWarp(instruction) || marker == Marker::ActiveLanes || marker == Marker::Peek ||
           (isa<LoadInst, StoreInst>(instruction) && instruction.isVolatile());
  });
}

LaneLayout chooseLayout(Function& region, const Compilation& compilation) {
  const abi::Dim3 block = compilation.variant.block;
  if (compilation.settings.lanes != 0) return tile(block, compilation.settings.lanes);
  const unsigned native = compilation.target.nativeLanes();
  return tile(block, region.getInstructionCount() > 800 ? native : 32);
}

}  // namespace lockstep::simd
