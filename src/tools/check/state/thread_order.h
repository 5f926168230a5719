// Happens-before among the threads of kernels.
//
// An access remembers its time. It is ordered before all that follows a later barrier of its block,
// or a later meeting of the lanes.
//
// Between blocks there are fences and atomics:
//     data = 1;  __threadfence();  atomicExch(&flag, 1);  |  while (!atomicOr(&flag, 0));
//     use(data);
// The write to the flag is a release, and a thread that reads the flag has seen the releases on it
// so far. Vector clocks would need a component for each thread. Here they have one for each of a
// few channels, among which the flags are dealt out.
#pragma once

#include <array>
#include <unordered_map>

#include "abi/kernel.h"
#include "tools/check/state/clock.h"
#include "tools/check/state/shadow.h"

namespace lockstep::check {

/// For each channel, the time up to which its releases have been seen.
using Seen = std::array<uint32_t, 16>;

/// It publishes the accesses from before the last three times.
struct Release {
  uint32_t time, thread;
  uint32_t channels;  ///< A bit for each.
  bool leavesBlock;
  uint32_t ofThread, ofWarp, ofBlock;
};

/// Of one launch, by block, in their order.
using Releases = std::unordered_map<uint32_t, std::vector<Release>>;

struct Flags {
  struct Flag {
    uint32_t channel, releasedAt;
  };

  std::unordered_map<uint64_t, Flag> byAddress;
  std::array<Seen, Seen().size()> seenBefore = {};  ///< What each channel's releasers had seen.
  uint32_t releasedAt = 0;
};

/// Of one block.
class ThreadOrder {
 public:
  void reset(uint32_t threads);

  uint32_t barrierAt() const { return barrierAt_; }
  uint32_t warpMetAt(uint32_t thread) const { return warps_[thread / abi::kWarpSize].allMetAt; }
  bool hasFenced() const { return hasFenced_; }

  /// Whether an access of this block is before what `thread` does now, by barriers and meetings.
  bool precedes(const Record& access, uint32_t thread) const {
    const uint32_t other = access.thread();
    if (access.time < barrierAt_ || other == thread) return true;
    if (other / abi::kWarpSize != thread / abi::kWarpSize) return false;
    const Warp& warp = warps_[thread / abi::kWarpSize];
    return access.time < warp.allMetAt ||
           (!warp.metAt.empty() &&
            access.time < warp.metAt[thread % abi::kWarpSize][other % abi::kWarpSize]);
  }

  /// Whether `thread` has seen one of `releases`, those of the access's block, that covers it.
  bool hasAcquired(const Record& access, const std::vector<Release>& releases, bool sameBlock,
                   uint32_t thread) const;

  void passBarrier(uint32_t now) {
    barrierAt_ = now;
    if (!threads_.empty()) seen_ = seenByAny_;
  }

  void meet(uint32_t firstThread, uint32_t lanes, uint32_t now);
  void fence(uint32_t thread, bool leavesBlock, uint32_t now);
  void acquire(uint32_t thread, uint64_t address, const Flags& flags);
  /// Only once the block has fenced. `releases` are its own.
  void release(uint32_t thread, uint64_t address, Flags& flags, std::vector<Release>& releases,
               uint32_t now);

 private:
  using Times = std::array<uint32_t, abi::kWarpSize>;

  struct Thread {
    uint32_t fencedAt = 0, releasedAt = 0;
    uint32_t lastRelease = 0;  ///< An index.
    Seen seen = {};
  };

  struct Warp {
    uint32_t allMetAt = 0, lastMetAt = 0;
    std::vector<Times> metAt;  ///< For each lane, when it last heard of each other.
  };

  Thread& threadAt(uint32_t thread);

  uint32_t barrierAt_ = 0;
  bool hasFenced_ = false, fencesLeaveBlock_ = false;
  Seen seen_ = {}, seenByAny_ = {};
  std::vector<Thread> threads_;  ///< Empty until one fences or acquires.
  std::vector<Warp> warps_;
};

}  // namespace lockstep::check
