// The intrinsics that treat a word as several lanes, from their table.
#include <cuda_runtime.h>

#include <limits>

namespace {

template <class Lane>
LOCKSTEP_DEVICE int saturate(int x) {
  return max(min(x, std::numeric_limits<Lane>::max()), std::numeric_limits<Lane>::min());
}

template <class Lane, bool Sum, class Operation>
LOCKSTEP_DEVICE unsigned overLanes(unsigned a, unsigned b, Operation operation) {
  constexpr int width = 8 * sizeof(Lane);
  unsigned word = 0;
  for (int shift = 0; shift < 32; shift += width) {
    unsigned lane = operation(Lane(a >> shift), Lane(b >> shift));
    word += Sum ? lane : lane % (1 << width) << shift;
  }
  return word;
}

}  // namespace

#define LOCKSTEP_OVER_LANES(Lane, Sum, result, x, y) \
  overLanes<Lane, Sum>(x, y, [](int a, [[maybe_unused]] int b) -> int { return result; })
#define LOCKSTEP_PER_LANE_1(name, Lane, result) \
  __device__ unsigned name(unsigned x) { return LOCKSTEP_OVER_LANES(Lane, false, result, x, 0); }
#define LOCKSTEP_PER_LANE_2(name, Lane, result)            \
  __device__ unsigned name(unsigned x, unsigned y) {       \
    return LOCKSTEP_OVER_LANES(Lane, false, result, x, y); \
  }
#define LOCKSTEP_LANE_SUM(name, Lane, result)             \
  __device__ unsigned name(unsigned x, unsigned y) {      \
    return LOCKSTEP_OVER_LANES(Lane, true, result, x, y); \
  }
#include "lockstep/device/simd_in_word.def"
