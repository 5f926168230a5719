// A GPU's occupancy, and the work that counts stand for on it.
#pragma once

#include "gpus/model.h"
#include "tools/profile/report.h"

namespace lockstep::profile {

struct Gpu : gpus::Model {
  Occupancy occupancy(const Shape& shape, uint32_t registers, uint64_t staticSharedBytes) const;

  // A cost is the time that one unit would be busy at its peak rate. It knows nothing of caches,
  // latency or overlap, so it only weighs lines and advice within a kernel.
  double costOfInstructions(double count) const { return count / (4.0 * processors * hertz); }
  double costOfWavefronts(double count) const { return count / (processors * hertz); }
  double costOfSectors(double count) const { return count * 32 / memoryBytesPerSecond(); }
  double costOf(const Counts& counts) const;
};

}  // namespace lockstep::profile
