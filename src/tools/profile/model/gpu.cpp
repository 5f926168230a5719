#include "tools/profile/model/gpu.h"

#include <algorithm>

#include "gpus/model.h"
#include "ptx/analysis/register_estimate.h"
#include "support/bits.h"
#include "support/language.h"

namespace lockstep::profile {
namespace {

constexpr uint32_t kTexelsPerStep = 4;

}  // namespace

Occupancy Gpu::occupancy(const Shape& shape, uint32_t registers, uint64_t staticSharedBytes) const {
  const uint32_t warps = std::max(shape.warpsPerBlock(), 1U);
  const uint64_t blockBytes =
      roundUp(staticSharedBytes + shape.dynamicSharedBytes + reservedSharedBytes, sharedGranule);
  // TRANSLATORS: what limits occupancy.
  const std::pair<uint64_t, const char*> limits[] = {
      {maxWarps / warps, N_("warps")},
      {maxBlocks, N_("blocks")},
      {sharedBytes / std::max<uint64_t>(blockBytes, 1), N_("shared memory")},
      {ptx::threadsThatFit(registers) / abi::kWarpSize / warps, N_("registers (estimated)")},
  };
  const auto [blocks, limit] = std::ranges::min(limits, {}, [](auto each) { return each.first; });
  return {100.0 * blocks * warps / maxWarps, static_cast<uint32_t>(blocks), limit};
}

double Gpu::costOf(const Counts& counts) const {
  using enum Counter;
  // A constant at one address is an operand, and costs nothing beyond its instruction.
  const uint64_t steps = counts[ConstantSteps] - counts[ConstantRequests] +
                         counts[Texels] / kTexelsPerStep + counts.sharedWavefronts();
  return costOfInstructions(counts[Instructions]) + costOfWavefronts(steps) +
         costOfSectors(counts.globalSectors() + counts.localSectors() + counts[AtomicSectors]);
}

}  // namespace lockstep::profile
