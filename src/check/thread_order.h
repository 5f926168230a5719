// Happens-before among the threads of kernels.
//
// A block has one clock, which advances whenever its threads synchronise, and an access remembers
// the time. It is ordered before all that follows a later barrier, or a later meeting of the lanes.
//
// Between blocks there are fences and atomics:
//     data = 1;  __threadfence();  atomicExch(&flag, 1);  |  while (!atomicOr(&flag, 0));
//     use(data);
// The write to the flag is a release. Releases are numbered as they happen, the flag keeps the
// number, and a thread that reads the flag has seen all releases up to it. Vector clocks would be
// stricter, but need a component for each thread.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>
#include <vector>

#include "abi/kernel.h"
#include "check/shadow.h"
#include "support/bits.h"

namespace lockstep::check {

/// It publishes the accesses from before these times.
struct Release {
  uint64_t number;
  uint32_t time, thread;
  uint32_t ofThread, ofWarp, ofBlock;
  bool leavesBlock;
};

/// Of one launch, by block, in their order.
using Releases = std::unordered_map<uint32_t, std::vector<Release>>;

struct Flags {
  uint64_t lastRelease = 0;
  std::unordered_map<uint64_t, uint64_t> releaseAt;  ///< By address.
};

class ThreadOrder {
 public:
  void reset(uint32_t threads) {
    now_ = 1;
    barrierAt_ = fencedAt_ = 0;
    seen_ = seenByAny_ = 0;
    fencesLeaveBlock_ = false;
    threads_.assign(threads, {});
    warps_.assign((threads + abi::kWarpSize - 1) / abi::kWarpSize, {});
  }

  uint32_t now() const { return now_; }

  /// Whether an access of this block is before what `thread` does now, by barriers and meetings.
  bool precedes(const Record& access, uint32_t thread) const {
    const uint32_t other = access.threadInBlock();
    if (access.time < barrierAt_ || other == thread) return true;
    if (other / abi::kWarpSize != thread / abi::kWarpSize) return false;
    const Warp& warp = warps_[thread / abi::kWarpSize];
    return access.time < warp.allMetAt ||
           (!warp.metAt.empty() &&
            access.time < warp.metAt[thread % abi::kWarpSize][other % abi::kWarpSize]);
  }

  /// Whether `thread` has seen a release of an access, which is by the launch that made `releases`.
  bool hasAcquired(const Record& access, const Releases& releases, bool sameBlock,
                   uint32_t thread) const {
    const uint64_t seen = std::max(seen_, threads_[thread].seen);
    const auto found = seen == 0 ? releases.end() : releases.find(access.block());
    if (found == releases.end()) return false;
    const uint32_t other = access.threadInBlock();
    for (auto release = std::ranges::upper_bound(found->second, access.time, {}, &Release::time);
         release != found->second.end() && release->number <= seen; ++release) {
      const bool sameWarp = release->thread / abi::kWarpSize == other / abi::kWarpSize;
      const uint32_t covered = std::max({release->ofBlock, sameWarp ? release->ofWarp : 0,
                                         release->thread == other ? release->ofThread : 0});
      if (access.time < covered && (sameBlock || release->leavesBlock)) return true;
    }
    return false;
  }

  void passBarrier() {
    barrierAt_ = ++now_;
    seen_ = seenByAny_;
  }

  void meet(uint32_t firstThread, uint32_t lanes) {
    Warp& warp = warps_[firstThread / abi::kWarpSize];
    warp.lastMetAt = ++now_;
    if (seenByAny_ > seen_) {
      uint64_t seen = 0;
      for (const uint32_t lane : SetBits(lanes))
        seen = std::max(seen, threads_[firstThread + lane].seen);
      for (const uint32_t lane : SetBits(lanes)) threads_[firstThread + lane].seen = seen;
    }
    if (lanes == ~0U) {
      warp.allMetAt = now_;
      return;
    }
    warp.metAt.resize(abi::kWarpSize);
    Times known = {};
    for (const uint32_t lane : SetBits(lanes)) {
      std::ranges::transform(known, warp.metAt[lane], known.begin(), std::ranges::max);
      known[lane] = now_;
    }
    for (const uint32_t lane : SetBits(lanes)) warp.metAt[lane] = known;
  }

  void fence(uint32_t thread, bool leavesBlock) {
    threads_[thread].fencedAt = fencedAt_ = ++now_;
    fencesLeaveBlock_ |= leavesBlock;
  }

  void acquire(uint32_t thread, uint64_t address, const Flags& flags) {
    if (flags.releaseAt.empty()) return;
    const auto found = flags.releaseAt.find(address);
    if (found == flags.releaseAt.end()) return;
    threads_[thread].seen = std::max(threads_[thread].seen, found->second);
    seenByAny_ = std::max(seenByAny_, found->second);
  }

  /// Any fence of the block will do for what a barrier has ordered: programs put it on either side.
  void release(uint32_t thread, uint64_t address, Flags& flags, Releases& releases,
               uint32_t block) {
    if (fencedAt_ == 0) return;
    Thread& self = threads_[thread];
    const uint32_t metAt = warps_[thread / abi::kWarpSize].lastMetAt;
    if (std::max({self.fencedAt, metAt, barrierAt_}) > self.releasedAt) {
      self.releasedAt = now_;
      releases[block].push_back(
          {++flags.lastRelease, now_, thread, self.fencedAt, metAt, barrierAt_, fencesLeaveBlock_});
    }
    flags.releaseAt[address] = flags.lastRelease;
  }

 private:
  using Times = std::array<uint32_t, abi::kWarpSize>;

  struct Thread {
    uint32_t fencedAt = 0, releasedAt = 0;
    uint64_t seen = 0;
  };

  struct Warp {
    uint32_t allMetAt = 0, lastMetAt = 0;
    std::vector<Times> metAt;  ///< For each lane, when it last heard of each other.
  };

  uint32_t now_ = 1, barrierAt_ = 0, fencedAt_ = 0;
  uint64_t seen_ = 0, seenByAny_ = 0;
  bool fencesLeaveBlock_ = false;
  std::vector<Thread> threads_;
  std::vector<Warp> warps_;
};

}  // namespace lockstep::check
