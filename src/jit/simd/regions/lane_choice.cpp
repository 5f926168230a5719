#include "jit/simd/regions/lane_choice.h"

#include "jit/lower/warp_service.h"
#include "jit/simd/analysis/cost.h"
#include "support/language.h"

namespace lockstep::simd {
namespace {

/// Beyond this many machine instructions, a region gets no more lanes than one register has.
constexpr double kWideInstructions = 1200;

/// The tile of up to `lanes` lanes that covers the block with the fewest lanes to spare.
LaneLayout tile(abi::Dim3 block, unsigned lanes, bool transposed = false) {
  lanes = std::min(lanes, bit_ceil(block.x) * bit_ceil(block.y));
  LaneLayout best{block, lanes, lanes, transposed};
  for (unsigned width = lanes / 2; width >= 1; width /= 2) {
    const LaneLayout narrower{block, lanes, width, transposed};
    if (narrower.chunks() < best.chunks() && (width >= 8 || width >= block[best.across()]))
      best = narrower;
  }
  return best;
}

}  // namespace

bool needsWholeWarps(Function& region, const Settings& settings) {
  return settings.runsWholeWarps || any_of(instructions(region), [](Instruction& instruction) {
           const auto marker = markerOf(&instruction);
           // Code that relies on a warp's lanes advancing together says so with `volatile`.
           return meetsWarp(instruction) || lower::isWarpService(&instruction) ||
                  marker == Marker::ActiveLanes || marker == Marker::Peek ||
                  marker == Marker::Routine ||
                  (isa<LoadInst, StoreInst>(instruction) && instruction.isVolatile());
         });
}

LaneLayout chooseLayout(Function& region, Compilation& compilation) {
  const abi::Dim3 block = compilation.variant.block;
  const Target& target = compilation.target;
  if (compilation.settings.lanes != 0) return tile(block, compilation.settings.lanes);
  if (compilation.isQuick) return tile(block, target.nativeLanes());
  const Flow flow(region);
  LaneLayout best = tile(block, 1);
  double leastCycles = std::numeric_limits<double>::infinity();
  const Instruction* crowded = nullptr;
  const auto consider = [&](const LaneLayout& layout) {
    const Cost cost = estimateCost(flow, ShapeAnalysis(flow, layout), layout, target);
    if (layout.lanes <= target.nativeLanes() && cost.crowded) crowded = cost.crowded;
    if (layout.lanes > target.nativeLanes() && cost.instructions > kWideInstructions) return false;
    // More lanes take longer to compile, so they must be clearly better.
    const double cycles = cost.cycles * layout.chunks();
    if (cycles < 0.93 * leastCycles) std::tie(best, leastCycles) = std::tie(layout, cycles);
    return true;
  };
  if (const unsigned lanes = compilation.variant.lanes) {
    best = tile(block, lanes);
    consider(best);
    if (block.x > 1 && block.y > 1) consider(tile(block, lanes, true));
    return best;
  }
  consider(best);
  // Many kernels take their row from x, so that neighbours in memory are neighbours in y.
  for (const bool transposed : {false, true}) {
    if (transposed && (block.x == 1 || block.y == 1)) break;
    unsigned lanes = target.nativeLanes();
    while (lanes <= kMaxLanes && consider(tile(block, lanes, transposed))) lanes *= 2;
  }
  for (unsigned lanes = target.nativeLanes() / 2; crowded != nullptr && lanes >= 4; lanes /= 2)
    consider(tile(block, lanes));
  if (crowded != nullptr && best.lanes < target.nativeLanes()) {
    compilation.explain(
        tr("few lanes: at {0}, threads' addresses lie a multiple of 4 KiB apart and "
           "push each other out of the cache",
           placeOf(*crowded)));
  }
  return best;
}

LaneLayout chooseLayoutWithinWarp(Function& region, const Compilation& compilation) {
  const LaneLayout warp = LaneLayout::warps(alignTo(compilation.threads(), abi::kWarpSize));
  if (needsWholeWarps(region, compilation.settings)) return warp;
  const auto part = [&](unsigned lanes) { return LaneLayout{warp.block, lanes, lanes}; };
  if (compilation.settings.lanes != 0)
    return part(std::min(compilation.settings.lanes, warp.lanes));

  const Flow flow(region);
  const Cost cost = estimateCost(flow, ShapeAnalysis(flow, warp), warp, compilation.target);
  return cost.instructions <= kWideInstructions / 4 ? warp : part(compilation.target.nativeLanes());
}

}  // namespace lockstep::simd
