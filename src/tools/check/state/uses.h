// What the accesses of kernels, copies, libraries and the host have in common: addresses that are
// in no live allocation, and races with the work of other streams.
#pragma once

#include <variant>
#include "tools/check/state/state.h"

namespace lockstep::check {

/// Bytes that no live allocation holds.
struct Stray {
  Stray(State& state, Range bytes)
      : range(bytes),
        near(state.deviceRange.contains(bytes.begin) ? state.regions.nearest(bytes.begin)
                                                     : nullptr) {}

  Kind kind() const;
  /// `elementBytes` is 0 for a copy and the like. The finding has no trail yet.
  Finding describe(const Action& action, uint64_t elementBytes) const;

  Range range;
  const Region* near;  ///< The allocation that was most likely meant, if any.
};

/// `describe` makes the Finding, to which this adds the trail of `site`.
template <class Describe>
Finding* reportAt(State& state, const CallStack* site, Kind kind, const Describe& describe) {
  return state.findings.add(kind, site, [&] {
    Finding finding = describe();
    finding.fault.trail = trailOf(site);
    return finding;
  });
}

/// The note on an access by a block of `launch`.
Note describeConflict(const Launch& launch, uint32_t block, const Record& record);

/// Work that touches the same bytes and is not in `past`: a copy or the like, or a kernel's thread.
std::optional<std::variant<const Use*, Record>> findConflict(State& state, const Region& region,
                                                             const Use& use, const Past& past);

/// The bookkeeping that a launch needs once for an allocation.
void enter(State& state, Launch& launch, Region& region, bool reads, bool writes);

/// Reports a conflict. `use.site` may be null for
/// the place of this call.
void checkStreamOrder(State& state, Region& region, const Use& use, const Past& past);
void remember(State& state, Region& region, const Use& use);

}  // namespace lockstep::check
