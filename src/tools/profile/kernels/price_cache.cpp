#include "tools/profile/kernels/price_cache.h"

#include <algorithm>

namespace lockstep::profile {

Request ShapedRequest::expanded() const {
  Request request{kind, lanes};
  if (shape->groupCount == abi::kWarpSize) {
    std::copy_n(leaders, abi::kWarpSize, request.addresses.begin());
    return request;
  }
  for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
    request.addresses[lane] = shape->numberOf(lane, leaders);
  }
  request.isUniform =
      shape->groupCount == 1 && std::ranges::count(shape->offsets, 0) == abi::kWarpSize;
  return request;
}

const Price& cachedPriceOf(const ShapedRequest& request, uint64_t key) {
  constexpr uint32_t kIndexBits = 10;
  struct Entry {
    uint64_t key = 0;
    Price price;
  };
  thread_local std::array<Entry, 1 << kIndexBits> entries;
  Entry& entry = entries[key >> (64 - kIndexBits)];
  if (entry.key != key) entry = {key, priceOf(request.expanded())};
  return entry.price;
}

}  // namespace lockstep::profile
