#include "simd/regions/lane_choice.h"

#include "lower/warp_service.h"
#include "simd/analysis/cost.h"

namespace lockstep::simd {
namespace {

/// Beyond this many machine instructions, a region gets no more lanes than one register has.
constexpr double kWideInstructions = 1200;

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
    return meetsWarp(instruction) || lower::isWarpService(&instruction) ||
           marker == Marker::ActiveLanes || marker == Marker::Peek ||
           (isa<LoadInst, StoreInst>(instruction) && instruction.isVolatile());
  });
}

LaneLayout chooseLayout(Function& region, const Compilation& compilation) {
  const abi::Dim3 block = compilation.variant.block;
  if (compilation.settings.lanes != 0) return tile(block, compilation.settings.lanes);
  const Flow flow(region);
  const Target& target = compilation.target;
  LaneLayout best = tile(block, 1);
  double leastCycles = std::numeric_limits<double>::infinity();
  for (unsigned lanes = 1; lanes <= kMaxLanes; lanes = std::max(2 * lanes, target.nativeLanes())) {
    const LaneLayout layout = tile(block, lanes);
    const Cost cost = estimateCost(flow, ShapeAnalysis(flow, layout), layout, target);
    if (lanes > target.nativeLanes() && cost.instructions > kWideInstructions) break;
    // More lanes take longer to compile, so they must be clearly better.
    const double cycles = cost.cycles * layout.chunks();
    if (cycles < 0.93 * leastCycles) std::tie(best, leastCycles) = std::tie(layout, cycles);
  }
  return best;
}

}  // namespace lockstep::simd
