// The intrinsics that treat a word as several lanes, from their table.
#include "lanes.h"

using __lockstep::math::Lanes;

#define LOCKSTEP_PER_LANE_1(name, Lane, result) \
  __device__ unsigned name(unsigned x) {        \
    const Lanes<Lane> a = x;                    \
    return unsigned(result);                    \
  }
#define LOCKSTEP_PER_LANE_2(name, Lane, result)      \
  __device__ unsigned name(unsigned x, unsigned y) { \
    const Lanes<Lane> a = x, b = y;                  \
    return unsigned(result);                         \
  }
#include "lockstep/device/simd_in_word.def"
