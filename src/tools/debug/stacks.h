// Moving between the stacks of CUDA threads, and making gdb stop on one.
#pragma once

#include "tools/debug/session.h"

namespace lockstep::debug {

/// Returns when something switches back to `from`.
void switchStacks(Registers* from, const Registers* to);

// Compiled code calls these directly, so that a paused thread's innermost frame is its own.
/// Hands over to the scheduler.
void pause();
void pauseIfInStep();
/// Only notes the current thread's registers, in case the next call faults.
void notePlace();

/// Registers with which `function`, which must not return, starts on the stack below `top`.
Registers startAt(uint64_t function, uint64_t top);

/// gdb reports `signal` with these registers, as if their instruction had raised it. This returns
/// if gdb passes the signal on, and else the code at that place goes on.
void signalAt(const Registers& place, int signal);

}  // namespace lockstep::debug
