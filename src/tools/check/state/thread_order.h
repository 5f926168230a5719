// Happens-before among the threads of one block. An access remembers its time. It is ordered before
// all that follows a later barrier, or a later meeting of the lanes. handovers.h has the rest.
#pragma once

#include <array>

#include "tools/check/state/handovers.h"
#include "tools/check/state/shadow.h"

namespace lockstep::check {

class ThreadOrder {
 public:
  void reset(uint32_t threads);

  uint32_t barrierAt() const { return barrierAt_; }
  uint32_t warpMetAt(uint32_t thread) const { return warps_[thread / abi::kWarpSize].allMetAt; }

  /// Whether an access of this block is before what `thread` does now.
  bool precedes(const Record& access, uint32_t thread) const {
    const uint32_t other = access.thread();
    if (access.time < barrierAt_ || other == thread) return true;
    if (other / abi::kWarpSize != thread / abi::kWarpSize) return false;
    const Warp& warp = warps_[thread / abi::kWarpSize];
    return access.time < warp.allMetAt ||
           (!warp.metAt.empty() &&
            access.time < warp.metAt[thread % abi::kWarpSize][other % abi::kWarpSize]);
  }

  Point pointOf(uint32_t thread, uint32_t time) const {
    const uint32_t warp = thread / abi::kWarpSize;
    return {time, warp, 1U << thread % abi::kWarpSize, barrierAt_, warps_[warp].lastMetAt};
  }

  void passBarrier(uint32_t now) { barrierAt_ = now; }
  void meet(uint32_t firstThread, uint32_t lanes, uint32_t now);

 private:
  using Times = std::array<uint32_t, abi::kWarpSize>;

  struct Warp {
    uint32_t allMetAt = 0, lastMetAt = 0;
    std::vector<Times> metAt;  ///< For each lane, when it last heard of each other.
  };

  uint32_t barrierAt_ = 0;
  std::vector<Warp> warps_;
};

}  // namespace lockstep::check
