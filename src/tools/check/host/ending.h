// The faults that show only when the program ends, and the report.
#pragma once

#include "tools/check/state/state.h"

namespace lockstep::check {

void reportLeaks(State& state, const device::Context* onlyOf);

/// Makes sure that the findings are shown, however the program ends.
void watchForCrashes();
void concludeAtSignal(State& state, int signal);

/// Shows the findings. If there is an error among them, it ends the process.
void conclude(State& state);

/// Shows the findings so far and the reason, and ends the process.
[[noreturn]] void giveUp(State& state, const std::string& reason);

}  // namespace lockstep::check
