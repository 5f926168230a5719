// Most requests are an earlier one, moved. They are recognised by the distances between their
// leaders, without looking at any lane: for a[row * n + k] in a 16x16 block there is one distance.
#pragma once

#include <bit>

#include "abi/lane_shape.h"
#include "tools/profile/model/requests.h"

namespace lockstep::profile {

/// Odd numbers without a pattern, by SplitMix64.
inline constexpr auto kHashFactors = [] {
  std::array<uint64_t, abi::kWarpSize + 1> factors{};
  uint64_t state = 0;
  for (uint64_t& factor : factors) {
    uint64_t bits = state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    factor = (bits ^ bits >> 31) | 1;
  }
  return factors;
}();

struct ShapedRequest {
  RequestKind kind;
  uint32_t lanes;
  const abi::LaneShape* shape;
  const uint64_t* leaders;

  Request expanded() const;

  /// A hash of all that decides the price. It is long enough to stand for the request.
  template <uint32_t MostGroups>
  uint64_t key() const {
    const uint64_t use = uint64_t{std::bit_cast<uint32_t>(kind)} << 32 | lanes;
    uint64_t key =
        shape->hash + leaders[0] % kSectorBytes * kHashFactors.front() + use * kHashFactors.back();
#pragma unroll
    for (uint32_t group = 1; group < MostGroups; ++group) {
      if (group == shape->groupCount) break;
      key += (leaders[group] - leaders[0]) * kHashFactors[group];
    }
    return key;
  }
};

/// It lasts until the thread's next call.
const Price& cachedPriceOf(const ShapedRequest& request, uint64_t key);

}  // namespace lockstep::profile
