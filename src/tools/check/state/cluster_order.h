// Happens-before for a cluster whose kernel has bulk copies or wgmma, or reaches other blocks.
//
// Each warp has a vector clock, with a count for each *agent*:
// - A warp's accesses, by their time. And the same again, once a proxy fence has followed them.
// - An mbarrier's phases. A bulk load belongs to the phase that counts its bytes.
// - The groups of a warpgroup's wgmma, and those of a thread's bulk stores.
// Each piece of shared memory remembers the last of these asynchronous uses.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "abi/frame.h"

namespace lockstep::check {

struct Block;

/// Something that a thread has begun, and that is over when its agent has reached `count`.
struct Deed {
  uint32_t agent = 0, count = 0;
  uint32_t site = 0;
  uint16_t rank = 0, thread = 0;
};

class Knowledge {
 public:
  uint32_t of(uint32_t agent) const { return agent < counts_.size() ? counts_[agent] : 0; }
  bool includes(const Deed& deed) const { return of(deed.agent) >= deed.count; }
  void learn(uint32_t agent, uint32_t count);
  void learn(const Knowledge& other);

 private:
  std::vector<uint32_t> counts_;
};

class ClusterOrder {
 public:
  struct MemoryBarrier {
    uint32_t agent = 0, endedPhases = 0, parity = 0;
    Knowledge gathered, released;
    // Of the present phase.
    int64_t announcedBytes = 0, copiedBytes = 0;
    Deed announcement, copy;
  };

  struct Groups {
    uint32_t agent = 0, committed = 0;
    uint32_t lastUsed = 0;  ///< The last that has a member.
  };

  struct Piece {
    Deed write;
    std::array<Deed, 3> reads;
  };

  struct Member {
    Block* block = nullptr;
    std::vector<Piece> pieces;
    std::array<Knowledge, abi::kClusterBarrier> barriers;
    std::map<uint32_t, Deed> visits;  ///< The last access by each warp of the other blocks.
  };

  ClusterOrder(uint32_t blocks, uint32_t threads);

  uint32_t warpOf(uint32_t rank, uint32_t thread) const {
    return rank * blockWarps_ + thread / abi::kWarpSize;
  }
  uint32_t fencedAgent(uint32_t warp) const { return warps_.size() + warp; }
  Knowledge& knowledge(uint32_t warp) { return warps_[warp]; }

  /// Passes on all that the warp knows, and all that it has done before `now`.
  void release(uint32_t warp, Knowledge& into, uint32_t now);
  void passBlockBarrier(uint32_t rank, uint32_t now);
  void arriveAtCluster(uint32_t warp, uint32_t lanes, uint32_t now);
  void leaveClusterBarrier(uint32_t warp, uint32_t lanes);
  /// Flags are not followed here, so all fences count as meeting each other.
  void fence(uint32_t warp, uint32_t now);
  void fenceProxy(uint32_t warp, uint32_t now);

  MemoryBarrier& barrierAt(uint64_t address);
  Groups& productsOf(uint32_t warp);
  Groups& storesOf(uint32_t rank, uint32_t thread);

  std::vector<Member> members;                 ///< By rank.
  std::map<uint64_t, MemoryBarrier> barriers;  ///< By generic address.

 private:
  const uint32_t blockWarps_;
  std::vector<Knowledge> warps_;
  uint32_t agents_ = 2 * warps_.size();
  std::array<Knowledge, 2> clusterPhases_;
  std::vector<uint32_t>
      oddLanes_;  ///< That have come to the cluster's barrier an odd number of times.
  Knowledge fences_;
  std::vector<Groups> products_;
  std::map<std::pair<uint32_t, uint32_t>, Groups> stores_;
};

}  // namespace lockstep::check
