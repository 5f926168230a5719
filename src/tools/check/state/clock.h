// One clock for all kernels. It advances when another block runs, and when threads synchronise. So
// a time also says which block was running, and the shadow need not.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace lockstep::check {

/// Ends the process with the findings so far.
[[noreturn]] void giveUpOnClock();

class Clock {
 public:
  struct Owner {
    uint32_t launch, block;
  };

  uint32_t now() const { return now_; }

  uint32_t tick() {
    if (++now_ == 0) giveUpOnClock();
    return now_;
  }

  uint32_t handTo(Owner owner) {
    tick();
    if (runs_.empty() || !runs_.back().extend(owner, now_)) runs_.push_back({now_, owner});
    return now_;
  }

  Owner ownerAt(uint32_t time) const {
    const Run& run = *std::prev(std::ranges::upper_bound(runs_, time, {}, &Run::start));
    return {run.first.launch,
            run.first.block + std::min((time - run.start) / run.period, run.blocks - 1)};
  }

 private:
  /// Blocks that followed each other and took equally long, as those of most launches do.
  struct Run {
    uint32_t start;
    Owner first;
    uint32_t blocks = 1, period = 1;

    bool extend(Owner next, uint32_t time) {
      if (next.launch != first.launch || next.block != first.block + blocks) return false;
      if (blocks == 1) period = time - start;
      if (time - start != uint64_t{period} * blocks) return false;
      ++blocks;
      return true;
    }
  };

  uint32_t now_ = 0;
  std::vector<Run> runs_;
};

}  // namespace lockstep::check
