// Managed memory never moves here, so advice on it is only remembered.
#pragma once

#include <cuda.h>

#include <map>
#include <set>

#include "support/platform/pages.h"

namespace lockstep::device {

struct Advice {
  bool readMostly = false;
  int preferredLocation = CU_DEVICE_INVALID;
  int lastPrefetch = CU_DEVICE_INVALID;
  std::set<unsigned> accessedBy;  ///< Unsigned, so that the host's -1 comes last.
};

class AdviceByPage {
 public:
  /// Visits the advice of each run of pages that the range touches.
  template <class Visit>
  void forEach(Range range, Visit visit) {
    const auto first = split(range.begin / kPage), last = split((range.end() - 1) / kPage + 1);
    for (auto run = first; run != last; ++run) visit(run->second);
  }

  /// What holds for all of the range.
  Advice common(Range range) {
    Advice all = split(range.begin / kPage)->second;
    forEach(range, [&](const Advice& part) {
      all.readMostly &= part.readMostly;
      if (all.preferredLocation != part.preferredLocation)
        all.preferredLocation = CU_DEVICE_INVALID;
      if (all.lastPrefetch != part.lastPrefetch) all.lastPrefetch = CU_DEVICE_INVALID;
      std::erase_if(all.accessedBy, [&](unsigned user) { return !part.accessedBy.contains(user); });
    });
    return all;
  }

 private:
  static constexpr uint64_t kPage = 4096;

  std::map<uint64_t, Advice>::iterator split(uint64_t page) {
    const auto after = runs_.upper_bound(page);
    return runs_.emplace(page, after == runs_.begin() ? Advice() : std::prev(after)->second).first;
  }

  std::map<uint64_t, Advice> runs_;  ///< By their first page.
};

}  // namespace lockstep::device
