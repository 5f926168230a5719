// Follows the global loads of one block, to learn how often it reads the same data again.
#pragma once

#include <bit>
#include <unordered_set>

#include "profile/kernels/plan.h"
#include "profile/model/requests.h"
#include "support/bits.h"

namespace lockstep::profile {

class ReuseSample {
 public:
  void add(uint32_t site, const Request& request) {
    if (addresses_.size() >= kMaxAddresses || reads_ >= kMaxReads) return;
    uint64_t& repeats = repeatsBySite_[site];
    for (const uint32_t lane : SetBits(request.lanes)) {
      ++reads_;
      repeats += !addresses_.insert(request.addresses[lane]).second;
    }
  }

  Reuse result(const Plan& plan, uint64_t threads) const {
    std::map<Place, uint64_t> repeats;
    for (const auto& [site, count] : repeatsBySite_) repeats[plan.accesses[site].place] += count;
    Reuse reuse{{}, threads, reads_, addresses_.size()};
    uint64_t most = 0;
    for (const auto& [place, count] : repeats) {
      if (count > most) reuse.place = place;
      most = std::max(most, count);
    }
    return reuse;
  }

 private:
  static constexpr size_t kMaxAddresses = 1 << 16;
  static constexpr size_t kMaxReads = 1 << 20;

  uint64_t reads_ = 0;
  std::unordered_set<uint64_t> addresses_;
  std::map<uint32_t, uint64_t> repeatsBySite_;
};

}  // namespace lockstep::profile
