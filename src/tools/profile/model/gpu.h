// The GPUs for which occupancy is computed and advice is ranked.
#pragma once

#include <string_view>

#include "gpus/model.h"
#include "tools/profile/report.h"

namespace lockstep::profile {

struct Gpu : gpus::Model {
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
Gpu gpuNamed(std::string_view name);

}  // namespace lockstep::profile
