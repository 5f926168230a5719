// Scattered addresses come here for every request. Sorting or hashing them would mispredict a
// branch for most lanes, so all pairs are compared instead, four at a time.
#include "tools/profile/model/distinct_lanes.h"

#include <bit>

#include "support/bits.h"

namespace lockstep::profile {
namespace {

using abi::kWarpSize;
using Keys = std::array<uint64_t, kWarpSize>;
using Four [[gnu::vector_size(16)]] = uint32_t;

uint32_t repeatsAmongAll(const std::array<uint32_t, kWarpSize>& keys) {
  const auto fours = std::bit_cast<std::array<Four, kWarpSize / 4>>(keys);
  Four repeats{};
#pragma unroll
  for (uint32_t first = 0; first < kWarpSize; first += 4) {
    const Four lanes = first + Four{0, 1, 2, 3};
    Four found{};
#pragma unroll
    for (uint32_t earlier = 0; earlier < first + 3; ++earlier) {
      found |= (fours[first / 4] == keys[earlier]) & (lanes > earlier);
    }
    repeats |= found & (Four{1, 1, 1, 1} << lanes);
  }
  return repeats[0] | repeats[1] | repeats[2] | repeats[3];
}

uint32_t distinctOneByOne(uint32_t lanes, const Keys& keys) {
  uint32_t distinct = 0;
  for (const uint32_t lane : SetBits(lanes)) {
    bool isNew = true;
    for (const uint32_t earlier : SetBits(distinct)) isNew &= keys[earlier] != keys[lane];
    distinct |= uint32_t{isNew} << lane;
  }
  return distinct;
}

}  // namespace

uint32_t distinctLanes(uint32_t lanes, const Keys& keys) {
  if (std::popcount(lanes) <= 4) return distinctOneByOne(lanes, keys);
  const uint32_t first = std::countr_zero(lanes);
  // The bits in which each key differs from the first. Lanes that are off repeat that one.
  std::array<uint32_t, kWarpSize> differences;
  uint64_t all = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const uint64_t difference = (keys[lane] ^ keys[first]) & -uint64_t{lanes >> lane & 1};
    differences[lane] = difference;
    all |= difference;
  }
  if (all > UINT32_MAX) return distinctOneByOne(lanes, keys);
  return (lanes & ~repeatsAmongAll(differences)) | 1U << first;
}

}  // namespace lockstep::profile
