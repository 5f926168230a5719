// Keeps a Region for each of the device's allocations, and spreads those out, so that an overrun
// lands in a gap and a freed address is not given out again. The caller holds State::mutex.
#pragma once

#include "check/state.h"

namespace lockstep::check {

/// The functions are those of cpu::Observer.
class Allocations {
 public:
  explicit Allocations(State& state) : state_(state) {}

  void allocated(const cpu::Allocation& allocation);
  void freed(const cpu::Allocation& allocation);
  void exported(const cpu::Allocation& allocation);
  void freeRequested(uint64_t address, cpu::Allocation::Kind kind);
  uint64_t gapAfter(uint64_t bytes);
  bool retiresAddresses() const;

  /// Whether the host has ever had a way to talk to a running kernel.
  bool hasHostVisibleMemory() const { return hasHostVisibleMemory_; }

 private:
  State& state_;
  uint64_t isolatedAllocations_ = 0, isolatedBytes_ = 0;
  bool hasHostVisibleMemory_ = false;
};

}  // namespace lockstep::check
