// A part of the GPU that work must queue for: its multiprocessors, or a copy engine.
#pragma once

#include <chrono>
#include <map>

namespace lockstep::profile {

/// Since the simulation began. Whole numbers make a difference the same wherever it is taken.
using Time = std::chrono::nanoseconds;

inline Time inSeconds(double seconds) {
  return std::chrono::round<Time>(std::chrono::duration<double>(seconds));
}

struct Span {
  Time start{}, end{};
};

class Engine {
 public:
  /// For work that takes `length` if it has this share of the engine. It gets what earlier bookings
  /// have left, and is as much slower as that is less.
  Span book(Time ready, Time length, double share);
  /// Nothing will be ready before this.
  void forgetBefore(Time time);

 private:
  using Steps = std::map<Time, double>;

  Steps::iterator stepAt(Time time);

  Steps used_ = {{Time::min(), 0}};  ///< The share that is booked from each time on.
};

}  // namespace lockstep::profile
