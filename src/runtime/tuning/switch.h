// LOCKSTEP_TUNING: whether the runtime goes beyond what a program asks of a GPU, to be faster.
#pragma once

namespace lockstep::runtime {

/// Whether kernels run their tuned code. By default they do on a GPU, and not on the CPU.
bool tunesCode();

/// Whether launches, copies and allocations are tuned too. A timeline must show the program's own.
bool tunesCalls();

}  // namespace lockstep::runtime
