// The functions that kernels call, and the steps of checking an access. hooks/ is the other side.
#pragma once

#include "tools/check/state/state.h"

namespace lockstep::check {

using Event = std::pair<std::string_view, void*>;
#define LOCKSTEP_EVENT(name) Event("lockstep_warp_" #name, reinterpret_cast<void*>(name))

inline void* findAmong(std::string_view symbol, std::initializer_list<Event> events) {
  const auto* found = std::ranges::find(events, symbol, &Event::first);
  return found != events.end() ? found->second : nullptr;
}

// One for each of the files here that has such functions.
void* findAccessEvent(std::string_view symbol);
void* findDefinednessEvent(std::string_view symbol);
void* findSyncEvent(std::string_view symbol);
void* findBarrierEvent(std::string_view symbol);
void* findAsyncEvent(std::string_view symbol);
void* findServiceEvent(std::string_view symbol);

/// Set while a kernel on this thread launches a child: whether that waits for the parent's end.
inline thread_local std::optional<bool> childIsTail;

/// `describe` makes the Finding, to which this adds the launch.
template <class Describe>
[[gnu::noinline]] void reportAt(const Block& block, uint32_t site, Kind kind,
                                const Describe& describe) {
  const std::lock_guard lock(state().mutex);
  state().findings.add(kind, &block.sites()[site], [&] {
    Finding finding = describe();
    finding.fault.trail = block.sites().trailOf(site);
    finding.related.push_back(block.launch->origin());
    return finding;
  });
}

/// One instruction of one warp. The arrays have an element for each lane.
struct WarpAccess {
  uint32_t firstThread, lanes, site, bytes;
  Touch touch;
  const uint64_t* addresses;
  const uint64_t* origins = nullptr;  ///< Null if no lane can have one.
  // For a store: the value, and its unwritten bytes.
  const uint64_t *low = nullptr, *high = nullptr;
  const uint32_t* unwritten = nullptr;
  const uint64_t* guesses = nullptr;  ///< Of an atomicCAS.

  bool isStore() const { return low != nullptr; }
};

struct LaneAccess {
  Block& block;
  const WarpAccess& warp;
  uint32_t lane;
  uint64_t address = warp.addresses[lane];

  // What `locate` finds.
  Region* region = nullptr;
  Shadow* shadow = nullptr;  ///< Null for memory that no other thread can see.
  uint8_t* flags = nullptr;  ///< Null if all of it counts as written.

  uint32_t thread() const { return warp.firstThread + lane; }
  uint64_t origin() const { return warp.origins != nullptr ? warp.origins[lane] : 0; }
  Range range() const { return {address, warp.bytes}; }
  /// Of global or shared memory.
  const std::byte* storage() const {
    return region != nullptr ? region->storage + (address - region->range.begin)
                             : block.context->shared + (address - block.shared.begin);
  }

  /// "element 3 of the shared variable 'tile', which has ..."
  std::string element() const;
  Action action() const { return {block.nameThread(thread()), verbOf(warp.touch)}; }

  template <class Describe>
  void report(Kind kind, const Describe& describe) const {
    reportAt(block, warp.site, kind, describe);
  }
};

/// access.cpp. All the checks. A load's `unwritten` holds zeros, and gets each lane's unwritten
/// bytes. It may end the kernel by a jump that skips destructors.
void checkAccess(const abi::BlockContext* context, WarpAccess&& access, uint32_t* unwritten);

/// quick_access.cpp. Does all the rest at once for an access that is plainly harmless, without the
/// lock. Else it returns false, and may have recorded some lanes, or taken them out.
bool checkQuickly(State& state, Block& block, WarpAccess& access);

// bounds.cpp. Both return why the kernel must stop.
CUresult locate(LaneAccess& access);
CUresult checkAlignment(const LaneAccess& access);

// races.cpp
void checkRaces(const LaneAccess& access);

/// definedness.cpp. Returns the bytes that a load finds unwritten.
uint32_t trackDefinedness(const LaneAccess& access);

/// sync.cpp. Reports the lanes that run on although they have missed a barrier or a meeting.
void checkStragglers(Block& block, uint32_t firstThread, uint32_t lanes, uint32_t site);

// The rest need Block::cluster.

/// memory_barriers.cpp. Counts the bytes of a copy at its barrier, and returns when it is over.
Deed countCopy(Block& block, uint64_t barrier, Deed copy, uint64_t bytes);
/// For a deadlock. Returns whether some mbarrier waits for the wrong number of bytes.
bool reportStarvedBarrier(const Block& block, const std::string& cause);

/// async.cpp. Checks an ordinary access against the copies and products that may be running.
void checkAgainstAsync(Block& block, const WarpAccess& access);

// visits.cpp: the use of another block's shared memory.
void checkHasNotEnded(const Block& visitor, uint32_t thread, uint32_t site, const Block& home);
void checkVisit(const Block& visitor, uint32_t thread, uint32_t site, const Block& home);
void checkVisitorsHaveLeft(const Block& home);

}  // namespace lockstep::check
