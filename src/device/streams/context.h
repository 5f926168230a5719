// Devices, and what a program creates on them to order its work.
#pragma once

#include <array>
#include <thread>
#include <unordered_map>

#include "device/memory/memory.h"
#include "device/streams/scheduler.h"
#include "device/streams/sync.h"
#include "device/streams/task.h"

namespace lockstep::device {

struct Capture;
struct Device;
struct Node;
class PageTable;
class SharedEvent;

/// The graph nodes that the next captured command follows.
struct CapturePoint {
  std::shared_ptr<Capture> capture;  ///< Null outside a capture.
  std::vector<Node*> frontier;
  std::vector<CUgraphEdgeData> edges;  ///< For cuStreamGetCaptureInfo. All edges are ordinary ones.
};

struct Stream {
  Context* context = nullptr;
  unsigned flags = 0;
  int priority = 0;
  uint64_t id = 0;
  bool destroyed = false;
  CUaccessPolicyWindow accessPolicy = {};
  int syncPolicy = 1;

  TaskPtr last;
  TaskPtr checkpoint;  ///< Bounds the queue: see enqueue.
  uint64_t taskCount = 0;
  TaskPtr lastFree;
  uint64_t queuedFreeBytes = 0;
  CapturePoint point;

  bool ordersWithLegacy() const { return (flags & CU_STREAM_NON_BLOCKING) == 0; }
};

/// The place in a stream where an event was recorded.
struct Moment : Task {
  Clock::time_point time;
  std::function<Clock::duration()> simulate;  ///< A tool may give the time on a GPU.
  std::optional<Clock::duration> simulatedTime;

  void conclude() override {
    time = Scheduler::deviceTime();
    if (simulate) simulatedTime = std::exchange(simulate, nullptr)();
  }
};

struct Event {
  Context* context = nullptr;
  unsigned flags = 0;
  std::shared_ptr<Moment> moment;
  CapturePoint point;
  std::shared_ptr<SharedEvent> shared;  ///< If other processes may use it.
};

struct MemoryPool : Budget {
  Device* device = nullptr;
  uint64_t releaseThreshold = 0;
  std::array<int, 3> reusePolicies = {1, 1, 1};
  std::unique_ptr<SharedPages> importedFile;  ///< If the pool is another process's.
};

/// What malloc in a kernel draws on.
struct DeviceHeap {
  RangeAllocator unused;
  std::unordered_map<uint64_t, uint64_t> sizes;
};

/// All that a reset puts back.
struct ContextState {
  /// By CUlimit.
  std::array<size_t, 7> limits = {1024, 8650752, 8 * kMiB, 2, 2048, 64, 0};
  CUfunc_cache cachePreference = CU_FUNC_CACHE_PREFER_NONE;
  std::set<const Context*> peers;
  std::shared_ptr<const PageTable> pageTable;  ///< That of the latest launch.

  std::shared_ptr<Stream> legacyStream;
  std::vector<std::shared_ptr<Stream>> streams;  ///< The others, while they exist or have work.
  std::map<std::thread::id, std::shared_ptr<Stream>> threadStreams;

  /// The fault, once a call that waits or asks has revealed it. From then on every call fails.
  CUresult stickyError = CUDA_SUCCESS;
  std::string printed;         ///< By kernels. It appears when the program next waits.
  bool expectsOutput = false;  ///< A kernel that prints has been launched and not waited for.
  std::optional<DeviceHeap> heap;
};

/// Contexts are never freed, so tasks and stale handles may point at them.
struct Context : ContextState {
  Device* device = nullptr;
  unsigned flags = 0;
  bool active = false;
  std::atomic<uint64_t> id = 0;  ///< New after each reset, and 0 while it is not active.
  /// Set by the first kernel that fails. No more of the context's work runs.
  std::atomic<CUresult> fault = CUDA_SUCCESS;
};

struct Device {
  int ordinal = 0;
  int physicalIndex = 0;    ///< Before CUDA_VISIBLE_DEVICES renumbers it.
  uint64_t totalBytes = 0;  ///< A simulated GPU has more than this machine may be able to give.
  Budget memory;
  Context* primary = nullptr;
  int primaryUsers = 0;
  std::shared_ptr<MemoryPool> defaultPool, pool;
  std::shared_ptr<Budget> graphMemory = std::make_shared<Budget>();
};

/// All work enters a stream here. It may wait, if the stream is far behind.
void enqueue(Scheduler& scheduler, Stream& stream, const TaskPtr& task);
/// Whether work given to the stream now would start at once.
bool isIdle(const Stream& stream);
bool hasPendingWork(const Context& context);
void drain(Scheduler& scheduler, Stream& stream);
void drain(Scheduler& scheduler, Context& context);
/// Shows what the context's kernels have printed.
void flushOutput(Context& context);
/// What a program sees when it has waited: the kernels' output, and their fault as a Failure.
void observe(Context& context);
/// Device memory for the driver's own use.
uint64_t allocateInternal(Memory& memory, Context& context, uint64_t bytes);

}  // namespace lockstep::device
