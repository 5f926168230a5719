// The checks of copies, fills, libraries' operands and stream-ordered frees.
#pragma once

#include "device/commands/command.h"
#include "device/units/copy_plan.h"
#include "device/units/transfer.h"
#include "tools/check/state/state.h"

namespace lockstep::check {

/// Looks at a copy's ordinary host memory, which may change once the call has returned. Gives the
/// unwritten bytes of the source, as offsets from its start.
std::vector<Range> checkHostMemory(State& state, const device::CopyPlan& plan, const Issue& issue);

/// Bounds, before the device refuses the command.
void checkRequest(State& state, const device::Command& command);

// When the command's turn has come.
void checkTransfer(State& state, const device::Transfer& transfer,
                   const std::vector<Range>& unwritten, const Issue& issue);
void checkQueuedFree(State& state, uint64_t address, const Issue& issue);
/// When the steps have been taken.
void noteWordSteps(State& state, const device::WordSteps& words);

/// Returns whether it has reported a fault that ends the call.
bool checkOperand(State& state, const char* call, const abi::Operand& operand, const Issue& issue);

}  // namespace lockstep::check
