#pragma once

#include <algorithm>
#include <atomic>
#include <optional>
#include <vector>

#include "support/platform/pages.h"

namespace lockstep::device {

/// Deals out the numbers below a count in runs. Each seat starts on a share of its own, so that
/// launch after launch finds the same data in the same cache, and then helps with the others'.
/// Runs shrink towards the end of a share: few claims, and all threads finish together.
class Pieces {
 public:
  Pieces(uint64_t count, uint32_t seats, uint64_t longestRun)
      : shares_(std::min<uint64_t>(count, seats)), longestRun_(longestRun) {
    uint64_t begin = 0;
    for (size_t i = 0; i < shares_.size(); ++i) {
      shares_[i].next.store(begin, std::memory_order_relaxed);
      begin += (count - begin) / (shares_.size() - i);
      shares_[i].end = begin;
    }
  }

  uint64_t unclaimed() const {
    uint64_t count = 0;
    for (const Share& share : shares_)
      count += share.end - share.next.load(std::memory_order_relaxed);
    return count;
  }

  std::optional<Range> claim(uint32_t seat) {
    for (size_t i = 0; i < shares_.size(); ++i) {
      Share& share = shares_[(seat + i) % shares_.size()];
      uint64_t next = share.next.load(std::memory_order_relaxed);
      while (next < share.end) {
        const uint64_t run = std::clamp<uint64_t>((share.end - next) / 8, 1, longestRun_);
        if (share.next.compare_exchange_weak(next, next + run, std::memory_order_relaxed)) {
          return Range{next, run};
        }
      }
    }
    return std::nullopt;
  }

 private:
  /// Two cache lines apart, without the cost of an aligned allocation.
  struct Share {
    std::atomic<uint64_t> next;
    uint64_t end;
    std::byte padding[112];
  };

  std::vector<Share> shares_;
  uint64_t longestRun_;
};

}  // namespace lockstep::device
