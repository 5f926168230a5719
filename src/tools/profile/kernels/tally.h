// What one worker has counted for one launch, or the sum for a kernel. Its size depends on the
// kernel's code alone.
#pragma once

#include <bit>

#include "tools/profile/kernels/plan.h"
#include "tools/profile/kernels/price_cache.h"

namespace lockstep::profile {

class Tally {
 public:
  explicit Tally(const Plan& plan);

  void countRun(uint32_t run, uint32_t lanes, bool diverges) {
    RunTally& tally = runs_[run];
    tally.warps += 1;
    tally.lanes += lanes == kAllLanes ? abi::kWarpSize : std::popcount(lanes);
    tally.divergent += diverges;
  }

  /// Counts the request if its site has lately made one with the same key.
  bool countRepeat(uint32_t site, const ShapedRequest& request, uint64_t key) {
    Repeats& repeats = repeatsLike(site, request);
    if (repeats.key != key) return false;
    ++repeats.count;
    return true;
  }

  void countAccess(uint32_t site, const ShapedRequest& request, uint64_t key, const Price& price);

  /// Moves its counts to the other, and returns their sum.
  Counts moveTo(Tally& whole);
  /// Appends the lines and accesses that were moved here. They then need consolidating.
  void addTo(Kernel& kernel) const;

 private:
  struct RunTally {
    uint64_t warps = 0;
    uint64_t lanes = 0;
    uint64_t divergent = 0;
  };

  /// Requests of one price that have not been added to their AccessTally yet.
  struct Repeats {
    uint64_t key = 0;
    uint64_t count = 0;
    Price price;
    Memory memory = Memory::Global;
  };

  struct AccessTally {
    uint64_t requests = 0;
    uint64_t cost = 0, leastCost = 0, addresses = 0, collisions = 0, loadCost = 0;  ///< See Price.
    uint32_t exampleCost = 0;
    RequestKind kind;
    std::vector<int64_t> example;
  };

  /// A loop along an array comes back to each word of a sector in turn.
  Repeats& repeatsLike(uint32_t site, const ShapedRequest& request) {
    return repeats_[site][request.leaders[0] % kSectorBytes / 4];
  }

  void settle(uint32_t site, Repeats& repeats);
  static void keepExample(AccessTally& tally, const ShapedRequest& request, const Price& price);
  static Counts countsOf(const AccessTally& tally);
  static Counts countsOf(const Counts& once, const RunTally& tally);

  const Plan& plan_;
  std::vector<RunTally> runs_;
  std::vector<std::array<Repeats, kSectorBytes / 4>> repeats_;
  /// By site and kind of memory, since a generic address can lead to any.
  std::vector<std::array<AccessTally, 4>> accesses_;
};

}  // namespace lockstep::profile
