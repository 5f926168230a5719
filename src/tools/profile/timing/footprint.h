// The cache lines that one request to global or local memory touches.
#pragma once

#include "tools/profile/kernels/price_cache.h"

namespace lockstep::profile {

struct Footprint {
  struct Line {
    int64_t distance;  ///< From `origin`, in lines.
    uint32_t sectors;  ///< A bit for each.
  };

  uint64_t key = 0;
  uint32_t lineCount = 0, sectorCount = 0;
  uint32_t steps = 0;        ///< Of the L1 cache.
  uint32_t bytes = 0;        ///< The distinct ones.
  uint32_t turns = 0;        ///< Of an atomic: a sector for each lane that cannot share it.
  bool isScattered = false;  ///< As from an index that was loaded.
  std::array<Line, abi::kWarpSize> lines;

  /// The number of a line near the request. In local memory it counts from the warp's first.
  static uint64_t origin(const ShapedRequest& request) {
    return request.leaders[0] / (request.kind.memory == Memory::Local ? 4 : kLineBytes);
  }
};

/// It lasts until the thread's next call.
const Footprint& footprintOf(const ShapedRequest& request);

}  // namespace lockstep::profile
