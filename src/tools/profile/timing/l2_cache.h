// What a device's L2 cache holds from one launch to the next, in coarse pieces.
#pragma once

#include <list>
#include <span>
#include <unordered_map>

#include "gpus/timing.h"
#include "support/platform/pages.h"

namespace lockstep::profile {

/// A use of a range of memory, spread evenly over it. Each byte counts once.
struct Touch {
  Range range;
  double lines = 0;
  double readBytes = 0, writtenBytes = 0;
  double missedShare = 0;  ///< The cache sets this.
};

class L2Cache {
 public:
  explicit L2Cache(const gpus::Timing& timing) : timing_(timing) {}

  /// Walks through all the ranges side by side. Returns the seconds for which memory is busy.
  double serve(std::span<Touch> touches);
  bool holds(uint64_t address) const;

 private:
  struct Piece {
    uint64_t number;
    double bytes = 0;
    double secondsToWrite = 0;
  };

  double secondsFor(double bytes, double lines) const;
  double serve(Touch& touch, uint64_t number, double share);

  const gpus::Timing& timing_;
  std::list<Piece> pieces_;  ///< The most recently used first.
  std::unordered_map<uint64_t, std::list<Piece>::iterator> places_;
  double bytes_ = 0;
};

}  // namespace lockstep::profile
