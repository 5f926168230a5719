// A profile as plain data. The profiled process records it, and `lockstep profile` completes it.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>
#include "tools/profile/limits.h"

namespace lockstep::profile {

enum class Counter : uint8_t {
#define COUNTER(name, key, title) name,
#include "tools/profile/counters.def"
#undef COUNTER
};

inline constexpr const char* kCounterKeys[] = {
#define COUNTER(name, key, title) key,
#include "tools/profile/counters.def"
#undef COUNTER
};

struct Counts {
  std::array<uint64_t, std::size(kCounterKeys)> values{};

  uint64_t& operator[](Counter counter) { return values[static_cast<size_t>(counter)]; }
  uint64_t operator[](Counter counter) const { return values[static_cast<size_t>(counter)]; }
  Counts& operator+=(const Counts& other);

  uint64_t globalRequests() const;
  uint64_t globalSectors() const;
  uint64_t localSectors() const;
  uint64_t sharedWavefronts() const;
  uint64_t operations() const;
};

/// A line of the user's source. Line 0 is unknown.
struct Place {
  std::string file;
  uint32_t line = 0;

  friend auto operator<=>(const Place&, const Place&) = default;
};

struct Line {
  Place place;
  Counts counts;
};

/// Constant memory has counts, but no Access.
enum class Memory : uint8_t { Global, Shared, Local, Constant };
enum class Use : uint8_t { Load, Store, Atomic };

/// The accesses of one kind that one expression makes. A cost is in sectors, or for shared memory
/// in wavefronts.
struct Access {
  Place place;
  uint32_t column = 0;
  Memory memory = Memory::Global;
  Use use = Use::Load;
  uint32_t bytes = 0;  ///< For each lane.
  uint64_t requests = 0;
  uint64_t cost = 0;
  uint64_t leastCost = 0;  ///< Had the same bytes been adjacent.

  /// The costliest request: each lane's offset from a 128-byte boundary, or -1 if it was off.
  std::vector<int64_t> example;
  uint32_t exampleCost = 0;
};

/// The launches of a kernel that have one size of grid and of block, and one amount of dynamic
/// shared memory.
struct Shape {
  uint32_t threads = 0;
  uint32_t dynamicSharedBytes = 0;
  uint64_t launches = 0;
  // The rest are sums.
  uint64_t blocks = 0;
  uint64_t instructions = 0;
  double microseconds = 0;
  Limits limits;

  uint32_t warpsPerBlock() const { return (threads + 31) / 32; }
  uint64_t gridSize() const { return launches != 0 ? blocks / launches : 0; }
  Shape& operator+=(const Shape& more);
};

/// What the model of time makes of a launch, beside its time.
struct Estimates {
  double l2ReadSectors = 0;
  double l2HitPercent = 0;
  double readBytes = 0, writtenBytes = 0;  ///< Of global memory, each counted once.
  double occupancyPercent = 0;             ///< Of the multiprocessors that have a block.
};

struct Launch {
  uint64_t number = 0;  ///< Among all of its process, from 0.
  std::vector<uint32_t> grid, block;
  uint32_t dynamicSharedBytes = 0;
  Counts counts;
  Limits limits;
  Estimates estimates;
};

/// The global loads of one sampled block.
struct Reuse {
  Place place;  ///< Where most of the repeated reads are.
  uint64_t threads = 0;
  uint64_t reads = 0;
  uint64_t addresses = 0;  ///< The distinct ones among them.
};

struct Occupancy {
  double percent = 0;
  uint32_t blocksPerProcessor = 0;
  std::string limit;
};

struct Kernel {
  /// Later launches are left out, but still add to the totals.
  static constexpr size_t kMaxLaunches = 1000;

  std::string name;  ///< As written, without its parameters unless it is overloaded.
  std::string symbol;
  Place place;
  uint32_t estimatedRegisters = 0;
  uint32_t spilledRegisters = 0;  ///< Also an estimate.
  uint64_t staticSharedBytes = 0;
  uint64_t localBytes = 0;
  std::vector<Shape> shapes;
  std::vector<Launch> firstLaunches;
  Counts counts;
  std::vector<Line> lines;
  std::vector<Access> accesses;
  Reuse reuse;
  Occupancy occupancy;  ///< Of the main shape.

  uint64_t launches() const;
  uint64_t warps() const;
  double microseconds() const;
  /// The shape that ran the most threads.
  Shape mainShape() const;
};

enum class Action : uint8_t { ToDevice, ToHost, OnDevice, OnHost, Fill, Launch, Graph, Wait };

constexpr bool crossesBus(Action action) {
  return action == Action::ToDevice || action == Action::ToHost;
}

/// The calls that do one thing in one stream, from one chain of callers.
struct Call {
  Action action = Action::Wait;
  std::string name;
  uint32_t stream = 0;  ///< 0 is the default stream; the others count up in order of first use.
  bool blocking = false;
  bool pageable = false;       ///< A copy's side on the host is not pinned.
  std::vector<Place> callers;  ///< The innermost first.
  uint64_t count = 0;
  uint64_t bytes = 0;
  uint64_t writtenBytes = 0;    ///< The part of `bytes` that a library's calls wrote.
  uint64_t unchangedCount = 0;  ///< Copies whose target held the same bytes already.
  uint64_t unchangedBytes = 0;
  double microseconds = 0;  ///< Measured.
  double predictedMicroseconds = 0;

  double time() const { return microseconds + predictedMicroseconds; }
  Place place() const { return callers.empty() ? Place{} : callers.front(); }
};

struct Event {
  uint32_t call = 0;  ///< Into Timeline::calls.
  uint64_t bytes = 0;
  double start = 0;  ///< Microseconds, like the duration. Both are 0 in an earlier release's.
  double duration = 0;
};

struct Timeline {
  /// Later events are left out, but still add to their call's totals.
  static constexpr size_t kMaxEvents = 1'000'000;

  std::string measuredOn;  ///< The real GPU. Without one, times are predicted.
  std::vector<Call> calls;
  std::vector<Event> events;
};

struct Advice {
  std::string kind;
  std::string kernel;  ///< Empty for the host's code.
  Place place;
  std::string evidence;
  std::string change;
  double savedMicroseconds = 0;  ///< Predicted.
  double gain = 0;               ///< The same, as a share of the time of all kernels and copies.
};

struct Report {
  std::string program;
  std::string gpu;
  std::vector<Kernel> kernels;
  Timeline timeline;
  std::vector<Advice> advice;
  /// Of the sources, as --source-encoding has named it. It is not stored.
  std::string encoding;
  /// The keys that an earlier release did not write. Their counts are unknown, rather than 0.
  std::vector<std::string> missingKeys;
};

/// Adds `part` to `whole`. Kernels with one symbol and place become one, and so do their lines,
/// accesses and shapes.
void merge(Report& whole, const Report& part);

/// Combines the entries of each list that describe the same thing, and sums the lines.
void consolidate(Kernel& kernel);

}  // namespace lockstep::profile
