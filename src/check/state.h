// All that the checker knows about a run. `mutex` guards it, and is taken after the device's lock.
#pragma once

#include <deque>
#include <mutex>

#include "abi/checked_build.h"
#include "check/regions.h"
#include "check/sites.h"
#include "check/thread_order.h"
#include "cpu/kernel/module.h"

namespace lockstep::check {

struct Kernel {
  explicit Kernel(std::shared_ptr<cpu::Function> source)
      : function(std::move(source)), sites(function->module->source, function->layout) {}

  std::shared_ptr<cpu::Function> function;
  Sites sites;
  std::string name;
  bool mayWait = false;  ///< For the host or for another stream.
  bool usesTextures = false;
  std::map<uint32_t, std::vector<Note>> unwrittenReads;  ///< What each site read first.
};

struct Launch {
  uint32_t number = 0;
  Kernel* kernel = nullptr;
  abi::Dim3 grid, block;
  Producer* producer = nullptr;
  Stamp stamp;
  Past past;
  Releases releases;
  uint64_t blocksEnded = 0;

  /// "thread (3, 0, 0) of block (1, 0, 0) of kernel scale", for a Record's thread.
  std::string nameThread(uint32_t thread) const;
  Note origin() const { return {trailOf(producer->site), "the kernel was launched here"}; }
};

/// A block that has begun.
struct Block {
  static constexpr uint32_t kNoSite = ~0U;

  struct Thread {
    uint32_t barriers = 0;           ///< How many it has come to.
    uint32_t lastSite = 0;           ///< Of an access.
    uint32_t missedSite = kNoSite;   ///< An operation whose mask named it in vain.
    uint32_t mask = 0, metWith = 0;  ///< Of its last warp-wide operation.
  };

  Launch* launch = nullptr;
  uint32_t number = 0;
  Range shared, frame, parameters;  ///< Generic addresses.
  std::vector<Cell> sharedCells;
  std::vector<uint8_t> sharedWritten, frameWritten;
  ThreadOrder order;

  std::vector<Thread> threads;
  std::array<uint32_t, abi::kMaxBlockThreads / abi::kWarpSize> arrivedLanes = {};
  uint32_t barriersPassed = 0, barrierSite = kNoSite, barrierThread = 0;
  std::map<uint32_t, std::pair<uint32_t, uint32_t>> skippers;  ///< Site to barrier and thread.
  uint32_t waitingSite = kNoSite;                              ///< The last that could wait.

  /// Keeps the vectors' memory.
  void reset(uint32_t blockNumber, Range sharedMemory) {
    number = blockNumber;
    shared = sharedMemory;
    sharedCells.assign(shared.bytes / Cell::kBytes + 1, {});
    sharedWritten.assign(shared.bytes, 0);
    frameWritten.clear();
    order.reset(launch->block.volume());
    threads.assign(launch->block.volume(), {});
    arrivedLanes = {};
    barriersPassed = 0;
    barrierSite = waitingSite = kNoSite;
    skippers.clear();
  }

  uint32_t idOf(uint32_t thread) const { return number << Record::kThreadBits | thread; }
  std::string nameThread(uint32_t thread) const { return launch->nameThread(idOf(thread)); }
  const Sites& sites() const { return launch->kernel->sites; }
};

/// The result of a call that failed, which the program has not looked at.
struct IgnoredError {
  const CallStack* site;
  std::string call, name;
  int code;
};

struct State {
  explicit State(cpu::System& device) : system(device), findings(Options::fromEnvironment()) {}

  cpu::System& system;
  std::recursive_mutex mutex;
  Findings findings;
  CallStacks stacks;
  Regions regions;
  StreamOrder streams;
  Flags flags;
  std::deque<Producer> producers;
  std::deque<Launch> launches;
  std::unordered_map<const abi::BlockContext*, Block> blocks;
  const Launch* running = nullptr;
  Range deviceRange;
  abi::HostChecks hostChecks = {};
  std::vector<IgnoredError> ignoredErrors;
  uint64_t heapBytes = 0;
  uint64_t queuedCommands = 0;  ///< Those that have not run yet.
  bool isCheckedBuild = false;
  bool hostSynchronisesByHand = false;
  bool wasStopped = false;  ///< A fault has ended a kernel, so what follows means little.

  Launch& launch(uint32_t number) { return launches[number - 1]; }
};

/// The one of this process. Kernels, host code and signals have no other way to it.
State& state();

using Event = std::pair<std::string_view, void*>;
#define LOCKSTEP_EVENT(name) Event("lockstep_warp_" #name, reinterpret_cast<void*>(name))

inline void* findAmong(std::string_view symbol, std::initializer_list<Event> events) {
  const auto* found = std::ranges::find(events, symbol, &Event::first);
  return found != events.end() ? found->second : nullptr;
}

// kernel_access.cpp, kernel_sync.cpp and kernel_heap.cpp: the functions that kernels call.
void* findAccessEvent(std::string_view symbol);
void* findSyncEvent(std::string_view symbol);
void* findHeapEvent(std::string_view symbol);

/// Reports that a thread runs on although it has missed a barrier or a meeting.
void checkAbsence(Block& block, uint32_t thread);
void checkSkippedBarrier(Block& block, uint32_t site);

// uses.cpp: accesses that are not a kernel's.

/// A use of `range` that lies in no live allocation. `action` is like "the copy reads".
Finding describeStray(const Region& region, Range range, uint64_t elementBytes,
                      const std::string& action, Trail trail);
inline Kind kindOfStray(const Region& region, Range range) {
  return !region.isLive && region.range.contains(range.begin) ? Kind::UseAfterFree
                                                              : Kind::OutOfBounds;
}

/// Reports the work that touches the same bytes and is not in `past`. `use.site` may be null for
/// the place of this call.
void checkStreamOrder(State& state, Region& region, const Use& use, const Past& past);
void remember(State& state, Region& region, const Use& use);
std::string streamAdvice(bool involvesHost);

// host_events.cpp
void reportDevicePointer(State& state, uint64_t address, const CallStack* site, const char* verb,
                         uint64_t bytes);
void reportIgnoredErrors(State& state);

// ending.cpp
void reportLeaks(State& state, const cpu::Context* onlyOf);
/// Makes sure that the findings are shown, however the program ends.
void watchForCrashes();
/// Shows the findings. If there is an error among them, it ends the process.
void conclude(State& state);

}  // namespace lockstep::check
