// What a running kernel or copy needs of the device. The scheduler's mutex guards all of it.
#pragma once

#include <deque>
#include <unordered_map>

#include "device/base/gpu.h"
#include "device/base/observer.h"
#include "device/execution/kernel_loader.h"
#include "device/streams/context.h"
#include "device/units/copy_plan.h"
#include "support/platform/machine.h"

namespace lockstep::device {

/// A value that kernels set, for a Branch to read.
struct Condition {
  CUgraphConditionalHandle handle = 0;
  unsigned defaultValue = 0;
  bool resets = false;  ///< To its default, at each launch of the graph.
  unsigned value = 0;
};

struct Hardware {
  /// Reads the environment, and loads the tool. Throws UserError.
  Hardware();

  /// The multiprocessors that a program sees.
  uint32_t processorCount() const {
    if (observer().settings.takesTurns && simulatedGpu() == nullptr) return 1;
    return simulatedGpu() != nullptr ? gpu().processors : scheduler.seatCount();
  }

  const uint64_t physicalBytes = physicalMemoryBytes();
  Scheduler scheduler;
  Memory memory{physicalBytes};
  Refusals refusals{memory};
  WorkspacePool workspaces;
  KernelLoader loader;
  std::deque<Device> devices;
  HandleTable<Array, CUarray> arrays;
  TextureTable textures;
  const CopyPlanner copies{memory, refusals, arrays};
  std::unordered_map<CUgraphConditionalHandle, std::weak_ptr<Condition>> conditions;
  uint64_t lastId = 0;  ///< Of streams, launches, captures and nodes.
};

}  // namespace lockstep::device
