// The checks of host code: its accesses (host_events.cpp) and its failed calls (failed_calls.cpp).
#pragma once

#include "tools/check/state/state.h"

namespace lockstep::check {

/// A program that was built with --check asks for this when it starts.
const abi::HostChecks* startHostChecks();

void reportDevicePointer(State& state, uint64_t address, const CallStack* site, Verb verb,
                         uint64_t bytes);
void checkTimeOf(State& state, const device::Event& event);
/// Runs a host function that has this place in its stream.
void runHostFunction(State& state, const Issue& issue, const std::function<void()>& function);

/// The call at hand may fail because of this finding, which may be null.
void noteRefusal(Finding* finding);
/// See abi::HostChecks::failed.
void noteFailure(const char* call, int code, const char* errorName, bool isRead);
void reportIgnoredErrors(State& state);

}  // namespace lockstep::check
