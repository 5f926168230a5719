#include "tools/check/state/thread_order.h"

#include <algorithm>

namespace lockstep::check {

using abi::kWarpSize;

void ThreadOrder::reset(uint32_t threads) {
  barrierAt_ = 0;
  warps_.assign(roundUp(threads, kWarpSize) / kWarpSize, {});
}

void ThreadOrder::meet(uint32_t firstThread, uint32_t lanes, uint32_t now) {
  Warp& warp = warps_[firstThread / kWarpSize];
  warp.lastMetAt = now;
  if (lanes == ~0U) {
    warp.allMetAt = now;
    return;
  }
  warp.metAt.resize(kWarpSize);
  Times known = {};
  for (const uint32_t lane : SetBits(lanes)) {
    for (uint32_t other = 0; other < kWarpSize; ++other)
      known[other] = std::max(known[other], warp.metAt[lane][other]);
    known[lane] = now;
  }
  for (const uint32_t lane : SetBits(lanes)) warp.metAt[lane] = known;
}

}  // namespace lockstep::check
