// All that the checker knows about a run. `mutex` guards it, and is taken after the device's lock.
//
// The judge runs on one core at a time. So what only it uses, the clock and the blocks, needs no
// lock.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "abi/checked_build.h"
#include "device/execution/hardware.h"
#include "tools/check/state/clock.h"
#include "tools/check/state/launches.h"
#include "tools/check/state/pools.h"

namespace lockstep::check {

/// The result of a call that failed, which the program has not looked at.
struct IgnoredError {
  const CallStack* site;
  std::string call, name;
  int code;
  const CallStack* innerSite = nullptr;  ///< If `call` is the program's, and passed the error on.
};

/// A copy that has brought unwritten bytes to the host.
struct UnwrittenCopy {
  Range target;
  const CallStack *site, *madeAt;
  uint32_t lastWriter;  ///< A launch, or 0.
};

/// A command's place in the program and in its stream.
struct Issue {
  const CallStack* site = nullptr;
  Stamp stamp;
  Past past;
};

struct State {
  explicit State(device::Hardware& watched)
      : hardware(watched), findings(Options::fromEnvironment()) {}

  device::Hardware& hardware;
  std::recursive_mutex mutex;
  Findings findings;
  CallStacks stacks;
  Regions regions;
  Pools pools;
  StreamOrder streams;
  Flags flags;
  std::deque<Producer> producers;
  std::deque<Launch> launches;
  size_t firstUnbegun = 0;  ///< All launches before it have begun.
  Range deviceRange;
  abi::HostChecks hostChecks = {};
  bool (*isFreedOnHost)(uint64_t address) = nullptr;
  std::map<uint64_t, UnwrittenCopy> unwrittenCopies;  ///< By their targets.
  std::vector<IgnoredError> ignoredErrors;
  uint64_t heapBytes = 0;
  uint64_t queuedCommands = 0;  ///< Those that have not run yet.
  bool isCheckedBuild = false;
  bool isScript = false;  ///< An interpreter frees the memory, and drops results as it likes.
  bool hostSynchronisesByHand = false;
  bool wasStopped = false;    ///< A fault has ended a kernel, so what follows means little.
  bool hasSucceeded = false;  ///< The program is ending with status 0.

  Clock clock;
  std::unordered_map<const abi::BlockContext*, Block> blocks;
  Block* running = nullptr;
  /// Changing it closes all windows.
  std::atomic<uint32_t> generation = 1;

  Launch& launch(uint32_t number) { return launches[number - 1]; }

  Block& blockOf(const abi::BlockContext* context) {
    if (running->context != context) switchTo(blocks[context]);
    return *running;
  }
  void switchTo(Block& block);

  /// The live or freed region that holds the bytes which the host finds at `storage`, and their
  /// address in the program.
  std::pair<Region*, uint64_t> regionStoredAt(const std::byte* storage);
};

/// The one of this process. Kernels, host code and signals have no other way to it.
inline State* theState = nullptr;
inline State& state() { return *theState; }

}  // namespace lockstep::check
