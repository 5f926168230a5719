// The memories of the simulated machine, which remember what one launch leaves to the next.
#pragma once

#include <map>

#include "device/memory/memory.h"
#include "tools/profile/limits.h"
#include "tools/profile/timing/block_trace.h"
#include "tools/profile/timing/l2_cache.h"
#include "tools/profile/timing/managed_pages.h"

namespace lockstep::profile {

/// What memory makes of a launch.
struct Service {
  Limits limits;
  double missCycles = 0;                   ///< The mean, of the loads that warps wait for.
  double readBytes = 0, writtenBytes = 0;  ///< That the launch uses, each counted once.
  double l2HitShare = 1;
};

/// Each function needs the device's lock.
class Memories {
 public:
  Memories(device::Memory& memory, const gpus::Timing& timing)
      : managed(timing), memory_(memory), timing_(timing) {}

  Surroundings::Home homeOf(int device, uint64_t address);

  /// `traffic` is that of all blocks, which run in this many waves.
  Service serveLaunch(int device, std::vector<Traffic> traffic, double waves);
  /// For a copy, a fill or a library.
  Limits serve(int device, std::span<const Touch> touches);

  /// Whether the device reaches it over the bus.
  bool isOnHost(uint64_t address);

  ManagedPages managed;

 private:
  struct Array;

  L2Cache& cacheOf(int device);
  double shareBeyondCache(double bytes) const;
  std::vector<Array> arraysOf(std::vector<Traffic> traffic) const;
  /// Serves the part that is not in the device's memory, and returns whether it is.
  bool bringToDevice(const Touch& touch, Limits& limits);

  device::Memory& memory_;
  const gpus::Timing& timing_;
  std::map<int, L2Cache> caches_;
};

}  // namespace lockstep::profile
