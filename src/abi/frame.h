// How a block's frame begins: the part that the general schedule shares with its scheduler.
#pragma once

#include <cstdint>

#include "abi/kernel.h"

namespace lockstep::abi {

constexpr uint32_t kWarpgroupSize = 4 * kWarpSize;

/// A program names the first 16 barriers. Then each warpgroup has one, and the last is the
/// cluster's.
constexpr uint32_t kNamedBarriers = 16;
constexpr uint32_t kClusterBarrier = kNamedBarriers + kMaxBlockThreads / kWarpgroupSize;
constexpr uint32_t kBarriers = kClusterBarrier + 1;

/// What a thread must wait for before it enters a region, and with which `operands`.
enum class Wait : uint32_t {
  Nothing,
  Others,    ///< It polls memory, so other threads go first.
  Barrier,   ///< (barrier, threads)
  Arrive,    ///< (barrier, threads); it only counts, and goes on.
  WarpSync,  ///< (members)
  Shuffle,   ///< (members, value, lane)
  Ballot,    ///< (members, vote)
  Match,     ///< (members, value)
  Reduce,    ///< (members, value, reduction)
};

enum class Reduction : uint32_t {
  Add,
  MinSigned,
  MaxSigned,
  MinUnsigned,
  MaxUnsigned,
  And,
  Or,
  Xor
};

struct Region {
  /// Runs the `lanes` of the warp that begins at `firstThread` until each has set its `next`.
  void (*run)(const BlockContext*, uint32_t firstThread, uint32_t lanes);
  Wait wait;
};

/// The `next` of a thread that has ended.
constexpr uint32_t kExited = ~0U;

/// The registers of one warp's wgmma, each with its lanes side by side.
struct alignas(64) Fragments {
  uint32_t left[4][kWarpSize];
  uint32_t sums[128][kWarpSize];
};

/// Under the vector schedule, only `votes` is used.
struct GeneralFrame {
  /// Only the scheduler uses this.
  struct Warp {
    uint32_t ready, yielded, meeting;  ///< Sets of lanes.
    uint32_t blocked[kBarriers], arrived[kBarriers];
    uint32_t alive;
  };

  uint32_t votes[kNamedBarriers];   ///< For barriers that count; zero between their uses.
  uint32_t next[kMaxBlockThreads];  ///< The index of each thread's next region.
  uint32_t operands[3][kMaxBlockThreads];
  uint32_t result[kMaxBlockThreads];  ///< Of the warp-wide operation that the thread waited for.
  uint32_t barrierThreads[kBarriers];
  uint32_t barriersInUse;
  Warp warps[kMaxBlockThreads / kWarpSize];
  Fragments fragments;
};

}  // namespace lockstep::abi
