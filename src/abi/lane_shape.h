// How compiled code hands 32 lanes' numbers to the host without writing them all down.
#pragma once

#include "abi/kernel.h"

namespace lockstep::abi {

/// Each lane's number is that of its group's leader plus a constant. The shape is known when the
/// kernel is compiled, and only the leaders are computed. At worst each lane leads its own group.
struct LaneShape {
  uint64_t hash;  ///< Of the rest.
  uint64_t groupCount;
  uint64_t widthMask;  ///< Sums wrap around at the numbers' width.
  int64_t offsets[kWarpSize];
  uint8_t groups[kWarpSize];

  uint64_t numberOf(uint32_t lane, const uint64_t* leaders) const {
    return (leaders[groups[lane]] + offsets[lane]) & widthMask;
  }
};

}  // namespace lockstep::abi
