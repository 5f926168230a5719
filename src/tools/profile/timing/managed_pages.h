// Where the pages of managed memory would be. They never move here, so the host's use of one is
// found afterwards: its view of a page that has gone to the device forgets the page, and the system
// tells which it has fetched again.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "gpus/timing.h"
#include "support/platform/pages.h"

namespace lockstep::profile {

class ManagedPages {
 public:
  static constexpr uint64_t kPieceBytes = 64 * kKiB;

  explicit ManagedPages(const gpus::Timing& timing) : timing_(timing) {}

  void add(Range allocation);
  void remove(Range allocation);

  // Each gives seconds. A range lies within one allocation.
  /// A kernel uses this many lines, spread over the range.
  double fault(Range range, double lines, bool leavesCopy);
  double prefetch(Range range, bool toDevice);
  /// For what the host has used since the last call.
  double faultsOfHost();

  /// The device's own copies and libraries work through the host's view.
  void ignoreUse();

 private:
  enum class Place : uint8_t { Nowhere, Host, Device, Both };

  struct Pieces {
    Range range;
    std::vector<Place> places;
    uint32_t bounces = 0;  ///< The kernels in a row that have fetched only one piece back.

    Range at(size_t index) const;
  };

  /// Returns the bytes that have come from the other side, and those that were nowhere.
  std::pair<double, double> move(Range range, Place to);
  static void forgetUse(const Pieces& pieces);

  const gpus::Timing& timing_;
  std::recursive_mutex mutex_;  ///< Any thread may read a clock, even in a signal handler.
  std::map<uint64_t, Pieces> allocations_;
  uint64_t faultsSeen_ = 0;
};

}  // namespace lockstep::profile
