// The GPUs for which occupancy is computed and advice is ranked.
#pragma once

#include <string_view>

#include "profile/report.h"

namespace lockstep::profile {

struct Gpu {
  const char* name;
  const char* title;
  uint32_t processors;

  // For each multiprocessor.
  uint32_t maxWarps;
  uint32_t maxBlocks;
  uint32_t sharedBytes;

  // For each block's shared memory.
  uint32_t reservedSharedBytes;
  uint32_t sharedGranule;

  // Nominal peaks.
  double hertz;
  double operationsPerSecond;  ///< In single precision.
  double memoryBytesPerSecond;
  double busBytesPerSecond;

  Occupancy occupancy(const Shape& shape, uint32_t registers, uint64_t staticSharedBytes) const;

  // A cost is the time that one unit would be busy at its peak rate. It knows nothing of caches,
  // latency or overlap, so it ranks lines and advice, and is never shown as a time.
  double costOfInstructions(double count) const { return count / (4.0 * processors * hertz); }
  double costOfWavefronts(double count) const { return count / (processors * hertz); }
  double costOfSectors(double count) const { return count * 32 / memoryBytesPerSecond; }
  double costOfCopies(double count, double bytes) const;
  double costOf(const Counts& counts) const;
};

/// Throws UserError, which lists the names.
const Gpu& gpuNamed(std::string_view name);

}  // namespace lockstep::profile
