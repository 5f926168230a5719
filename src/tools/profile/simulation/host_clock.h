// The host's time in a simulation. It passes as it really does while the program's own code runs,
// stands still during a call of the driver, and jumps by what that call would take with a GPU.
//
// Between two calls in a row lies a microsecond of the runtime's own work, which differs from run
// to run. So the timeline leaves a short gap out, and event times are exact.
#pragma once

#include <functional>
#include <mutex>

#include "support/platform/clocks.h"
#include "tools/profile/simulation/engine.h"

namespace lockstep::profile {

class HostClock {
 public:
  /// `unseenTime` gives what the host's code would have taken longer, since it was last asked.
  explicit HostClock(std::function<Time()> unseenTime) : unseenTime_(std::move(unseenTime)) {}

  /// Around a call. Calls may nest, and come from several threads.
  void stop();
  void start();

  /// On the timeline. For use during a call.
  Time now();
  void spend(Time time);
  void waitUntil(Time time);

  /// What the program reads on one of the system's clocks.
  Time view(clockid_t clock, Time real);

 private:
  Time elapsed();
  Time viewOfProcess();

  const std::function<Time()> unseenTime_;
  std::recursive_mutex mutex_;  ///< A signal handler may read a clock.
  const Time origin_ = readClock(CLOCK_MONOTONIC);
  Time now_{};
  Time startedAt_ = origin_;
  Time readInGap_{};
  Time leftOut_{};  ///< Of short gaps, as far as the program has seen them pass.
  int callers_ = 0;
  uint64_t stops_ = 0;
  Time processShift_{}, processSeen_{};
  std::map<clockid_t, Time> distances_;
};

}  // namespace lockstep::profile
