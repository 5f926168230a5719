// What a long run needs: a line that shows its progress, and a stop before memory runs out.
#pragma once

#include "tools/check/state/state.h"

namespace lockstep::check {

class Progress {
 public:
  explicit Progress(const Options& options);

  /// It does nothing most of the time.
  void update(State& state, const Launch& launch);
  /// Before the program or the checker may print.
  void erase();

 private:
  void checkMemory(State& state) const;

  const uint64_t memoryLimit_;
  const bool isOnTerminal_;
  bool isShown_ = false;
  device::Clock::time_point nextUpdate_, nextLine_;
};

}  // namespace lockstep::check
