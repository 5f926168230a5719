// Follows one block as a multiprocessor would run it. Each warp has a clock, which its runs and its
// misses advance, and a barrier sets all clocks to the latest.
//
// Here a block's warps run one after the other, and there side by side. So the L1 cache cannot be
// replayed. Instead each line remembers how many requests its last user had made. The difference,
// times the rate at which all the multiprocessor's warps bring lines in, says if it is still there.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <functional>

#include <llvm/ADT/SmallVector.h>
#include "tools/profile/timing/assembly.h"
#include "tools/profile/timing/footprint.h"

namespace lockstep::profile {

/// What one instruction's requests ask of the memory beyond the L1 cache.
struct Traffic {
  uint64_t lowestLine = UINT64_MAX, highestLine = 0;  ///< Of global memory.
  bool isWritten = false, isAtomic = false;
  double lines = 0, sectors = 0;      ///< That go to the L2 cache.
  double newLines = 0, newBytes = 0;  ///< That the block has not used before.
  double lostLines = 0;               ///< That it used too long ago even for the L2 cache.
  double scatteredLines = 0;          ///< Among `lines`.
  double storedBytes = 0;
  double waits = 0;  ///< How often a warp stood still for it.

  void add(const Traffic& other, double times);
};

/// A warp's way through the block. What a miss costs is only a guess until the launch has ended.
struct Path {
  double cycles = 0;
  double waits = 0, guessedCycles = 0;  ///< The second is a part of `cycles`.
};

struct BlockCost {
  Path slowest;
  Busy busy;
  std::vector<Traffic> traffic;  ///< By site.
  /// The seconds that atomics and stores keep the busiest places of the L2 cache.
  std::vector<std::pair<uint64_t, double>> hotSpots;
};

/// What the blocks of one launch have in common.
struct Surroundings {
  struct Home {
    double missCycles = 0;
    bool isSmall = false;  ///< So an earlier block has left it in the L1 cache.
  };

  const Assembly& assembly;
  const gpus::Timing& timing;
  uint32_t warps;           ///< Of a block.
  double l1Lines, l2Lines;  ///< Each warp's share of the caches.
  std::function<Home(uint64_t address)> homeOf;
};

class BlockTrace {
 public:
  BlockTrace(const Surroundings& surroundings, bool isFirstOnProcessor);

  void access(uint32_t thread, uint32_t site, const ShapedRequest& request);
  void endRun(uint32_t thread, uint32_t run);
  /// Of the warp whose run has just ended, since the block's start.
  double cycles() const { return current_->path.cycles; }

  BlockCost finish();

 private:
  struct Miss {
    double cycles = 0;
    uint32_t site = 0;
  };

  struct Warp {
    Path path;
    Miss late, next;  ///< Of loads that their runs have not waited for: earlier ones, and this one.
    double lateUntil = 0;
    llvm::SmallVector<Miss, 2> levels;  ///< The slowest of each, since it last waited.
    uint32_t turns = 0;                 ///< Of a loop, since then.
    uint32_t requests = 0;
    bool isAtBarrier = false;
    const Assembly::Run* lastClock = nullptr;  ///< Unless it has used memory since.
    double spinningSince = 0;
  };

  struct Line {
    uint32_t request = 0;
    uint8_t cached = 0, fetched = 0, written = 0;  ///< Sectors.
  };

  Warp& enter(uint32_t thread);
  void meet();
  void wait(Warp& warp, Miss miss, double cycles);
  void spin(Warp& warp, const Assembly::Run& run);
  void accessOnChip(Warp& warp, const ShapedRequest& request);
  /// Returns whether the warp must wait for the L2 cache.
  bool accessLines(Warp& warp, uint32_t site, RequestKind kind, uint64_t origin,
                   const Footprint& footprint);
  void countTurns(RequestKind kind, uint64_t origin, const Footprint& footprint, double turns);

  const Surroundings& surroundings_;
  const bool isFirstOnProcessor_;
  std::vector<Warp> warps_;
  Warp* current_ = warps_.data();
  BlockCost cost_;
  Busy sinceBarrier_;
  double barrierCycles_ = 0;
  std::vector<Surroundings::Home> homes_;
  llvm::DenseMap<uint64_t, Line> lines_;
  double requests_ = 1, fills_ = 0;
  llvm::DenseMap<uint64_t, double> places_;
};

}  // namespace lockstep::profile
