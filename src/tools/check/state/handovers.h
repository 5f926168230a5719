// The order that fences and flags give, by PTX's memory model:
//
//     data = 1;  __threadfence();  atomicExch(&flag, 1);
//                                  while (!atomicOr(&flag, 0));  __threadfence();  use(data);
//
// The write to the flag is a release, and the read is an acquire. Each block keeps a log of those
// and of its fences. Only when two accesses seem to race is a way from one to the other looked for.
//
// Who gets a lock first is chance, so two accesses that a lock has ordered must also be safe in the
// other order. And two habits of real programs pass although the model wants a fence: a thread may
// use volatile data after a flag, and any data after it has drawn the last ticket of a counter.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "abi/kernel.h"

namespace lockstep::check {

/// A moment of some lanes of one warp.
struct Point {
  uint32_t time = 0, warp = 0, lanes = 0;
  uint32_t barrierAt = 0, metAt = 0;  ///< Their last barrier, and their warp's last meeting.

  /// Those of its lanes that come before the other point of the same block.
  Point before(const Point& later) const {
    const bool isNear = warp == later.warp && time < later.time;
    Point part = *this;
    if (time >= later.barrierAt && !(isNear && time < later.metAt))
      part.lanes &= isNear ? later.lanes : 0;
    return part;
  }
  explicit operator bool() const { return lanes != 0; }
};

/// In the order of time.
struct BlockLog {
  struct Fence {
    Point at;
    bool leavesBlock;
  };

  struct Signal {
    Point at;
    uint64_t flag;
    std::optional<uint64_t> guess;  ///< Of an atomicCAS.
    bool takesLock = false, isTicket = false;
  };

  std::vector<Fence> fences;
  std::vector<Signal> acquires, releases;
};

/// The releases on each flag in global memory, in their order.
struct Flags {
  struct Release {
    const BlockLog* log;
    Point at;
  };

  std::unordered_map<uint64_t, std::vector<Release>> byAddress;
  uint32_t releasedAt = 0;
};

struct LoggedAccess {
  const BlockLog& log;
  Point at;
  bool writes = false, isStrong = false;
};

enum class Handover { None, Found, TooFarToTell };

Handover findHandover(const LoggedAccess& earlier, const LoggedAccess& later, const Flags& flags);

}  // namespace lockstep::check
