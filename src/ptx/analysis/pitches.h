// Finds the arguments by which a thread's index is multiplied or divided, as `n` in `a[thread * n +
// k]`. Where they are constants, the addresses of neighbouring threads lie a known distance apart.
#pragma once

#include <vector>

#include "abi/kernel.h"
#include "ptx/module.h"

namespace lockstep::ptx {

/// In the order of their offsets, and with values of 0.
std::vector<abi::KnownArgument> findPitches(const Function& kernel);

}  // namespace lockstep::ptx
