#include "profile/model/gpu.h"

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::profile {
namespace {

constexpr Gpu kGpus[] = {
    {"h100", "H100 SXM", 132, 64, 32, 228 * 1024, 1024, 128, 1.98e9, 66.9e12, 3.35e12, 64e9},
    {"a100", "A100 40 GB", 108, 64, 32, 164 * 1024, 1024, 128, 1.41e9, 19.5e12, 1.555e12, 32e9},
    {"t4", "T4", 40, 32, 16, 64 * 1024, 0, 256, 1.59e9, 8.1e12, 0.32e12, 16e9},
    {"rtx4090", "RTX 4090", 128, 48, 24, 100 * 1024, 1024, 128, 2.52e9, 82.6e12, 1.008e12, 32e9},
};

// A multiprocessor has four partitions, each with its own registers and whole warps.
constexpr uint32_t kPartitions = 4;
constexpr uint32_t kRegistersPerPartition = 16384;
constexpr uint32_t kRegisterGranule = 256;

constexpr uint32_t kTexelsPerStep = 4;
constexpr double kSecondsToStartCopy = 5e-6;

}  // namespace

Occupancy Gpu::occupancy(const Shape& shape, uint32_t registers, uint64_t staticSharedBytes) const {
  const uint32_t warps = std::max(shape.warpsPerBlock(), 1U);
  const uint64_t warpRegisters = roundUp(std::max(registers, 1U) * 32, kRegisterGranule);
  const uint64_t blockBytes =
      roundUp(staticSharedBytes + shape.dynamicSharedBytes + reservedSharedBytes, sharedGranule);
  // TRANSLATORS: what limits occupancy.
  const std::pair<uint64_t, const char*> limits[] = {
      {maxWarps / warps, N_("warps")},
      {maxBlocks, N_("blocks")},
      {sharedBytes / std::max<uint64_t>(blockBytes, 1), N_("shared memory")},
      {kRegistersPerPartition / warpRegisters * kPartitions / warps, N_("registers (estimated)")},
  };
  const auto [blocks, limit] = std::ranges::min(limits, {}, [](auto each) { return each.first; });
  return {100.0 * blocks * warps / maxWarps, static_cast<uint32_t>(blocks), limit};
}

double Gpu::costOfCopies(double count, double bytes) const {
  return count * kSecondsToStartCopy + bytes / busBytesPerSecond;
}

double Gpu::costOf(const Counts& counts) const {
  using enum Counter;
  // A constant at one address is an operand, and costs nothing beyond its instruction.
  const uint64_t steps = counts[ConstantSteps] - counts[ConstantRequests] +
                         counts[Texels] / kTexelsPerStep + counts.sharedWavefronts();
  return costOfInstructions(counts[Instructions]) + costOfWavefronts(steps) +
         costOfSectors(counts.globalSectors() + counts.localSectors() + counts[AtomicSectors]);
}

const Gpu& gpuNamed(std::string_view name) {
  Strings names;
  for (const Gpu& gpu : kGpus) {
    if (name == gpu.name) return gpu;
    names.emplace_back(gpu.name);
  }
  throw UserError(tr("unknown GPU '{0}'; choose from {1}", name, join(names, ", ")));
}

}  // namespace lockstep::profile
