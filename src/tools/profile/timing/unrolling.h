// nvcc unrolls a counted loop further than our portable PTX does, and then overlaps its turns.
#pragma once

#include <span>

#include "tools/profile/kernels/plan.h"

namespace lockstep::profile {

/// How many turns of the first run nvcc would make into one. It is 1 unless that is a whole loop.
uint32_t turnsAtOnce(std::span<const Plan::Run> runs);

}  // namespace lockstep::profile
