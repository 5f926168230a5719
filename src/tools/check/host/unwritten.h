// Unwritten data on its way between host and device. Ordinary host memory has no shadow, so there
// such data is abi::kUnwrittenWord. Copying it is no fault, but using it is.
#pragma once

#include "tools/check/state/state.h"

namespace lockstep::check {

/// The runs of bytes that the host has not written, as offsets from `start`.
std::vector<Range> findUnwritten(const std::byte* start, uint64_t bytes);

/// Before a copy of `source` to the host's `target`.
void exportUnwritten(State& state, const Region& region, Range source, uint64_t target,
                     const CallStack* site);

/// Host code uses the word at this address. `region` is null for ordinary memory.
void checkUseOnHost(State& state, uint64_t address, const Region* region);

}  // namespace lockstep::check
