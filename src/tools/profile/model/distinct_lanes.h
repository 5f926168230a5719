// Which lanes of a warp are the first to have their value. Prices are mostly counts of these.
#pragma once

#include <array>
#include <cstdint>

#include "abi/kernel.h"

namespace lockstep::profile {

/// Those of `lanes` whose key no earlier one of them has.
uint32_t distinctLanes(uint32_t lanes, const std::array<uint64_t, abi::kWarpSize>& keys);

}  // namespace lockstep::profile
