// Calls of cuBLAS and the other libraries.
#pragma once

#include "abi/library_call.h"
#include "tools/check/host/transfers.h"

namespace lockstep::check {

/// Makes the call check each operand, and turns its misuse into a finding.
void watchLibrary(State& state, abi::LibraryCall& call, const Issue& issue);

}  // namespace lockstep::check
