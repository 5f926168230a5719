// Keeps a Region for each of the device's allocations. The caller holds State::mutex.
#pragma once

#include "tools/check/state/state.h"

namespace lockstep::check {

class Allocations {
 public:
  explicit Allocations(State& state) : state_(state) {}

  void allocated(const device::Allocation& allocation);
  void freed(const device::Allocation& allocation);
  void exported(const device::Allocation& allocation);
  void freeRequested(uint64_t address, device::Allocation::Kind kind);
  /// Whether the host has ever had a way to talk to a running kernel.
  bool hasHostVisibleMemory() const { return hasHostVisibleMemory_; }

 private:
  State& state_;
  bool hasHostVisibleMemory_ = false;
};

}  // namespace lockstep::check
