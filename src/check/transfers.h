// The checks of copies, fills and stream-ordered frees.
#pragma once

#include "check/state.h"
#include "cpu/command.h"
#include "cpu/memory/transfer.h"

namespace lockstep::check {

/// A command's place in the program and in its stream.
struct Issue {
  const CallStack* site;
  Stamp stamp;
  Past past;
  bool runsNow;
};

/// Bounds, before the device refuses the command.
void checkRequest(State& state, const cpu::Command& command);

// When the command's turn has come.
void checkTransfer(State& state, const cpu::Transfer& transfer, const Issue& issue);
void checkQueuedFree(State& state, uint64_t address, const Issue& issue);

}  // namespace lockstep::check
