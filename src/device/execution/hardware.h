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
    if (simulatedGpu() != nullptr) return gpu().processors;
    const uint32_t workers = observer().settings.takesTurns ? 1 : scheduler.seatCount();
    // A worker runs a whole cluster. CUTLASS launches only as many as the multiprocessors hold.
    return expectsClusters ? std::max(8 * workers, abi::kMaxClusterBlocks) : workers;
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
  std::atomic<bool> expectsClusters = false;
  uint64_t lastId = 0;  ///< Of streams, launches, captures and nodes.
};

}  // namespace lockstep::device
