// What one worker has counted for one kernel. Its size depends on the kernel's code alone.
#pragma once

#include <memory>

#include "profile/kernels/plan.h"
#include "profile/model/requests.h"

namespace lockstep::profile {

class Tally {
 public:
  explicit Tally(const Plan& plan);

  void countRun(uint32_t run, uint32_t lanes, bool diverges);
  void countAccess(uint32_t site, Memory memory, Use use, const Request& request);

  /// Appends its lines and accesses, which then need consolidating.
  void addTo(Kernel& kernel) const;

 private:
  struct RunTally {
    uint64_t warps = 0;
    uint64_t lanes = 0;
    uint64_t divergent = 0;
  };

  struct AccessTally {
    Access access;
    uint64_t addresses = 0;
    uint64_t lanes = 0;

    // Most requests are the one before, moved. Their price then depends only on how far into a
    // sector they begin, and is known if its cost is not 0.
    std::array<uint64_t, 32> pattern{};
    uint32_t patternLanes = 0;
    std::array<Price, kSectorBytes> prices;
  };

  static const Price& priceOf(AccessTally& tally, const Request& request);
  static Counts countsOf(const AccessTally& tally, const Plan::AccessSite& site);

  const Plan& plan_;
  std::vector<RunTally> runs_;
  /// By site and kind of memory, since a generic address can lead to any.
  std::vector<std::array<std::unique_ptr<AccessTally>, 3>> accesses_;
};

}  // namespace lockstep::profile
