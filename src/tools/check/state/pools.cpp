#include "tools/check/state/pools.h"

#include <algorithm>

namespace lockstep::check {

Range Pools::lastFrom(const Ranges& ranges, uint64_t address) {
  const auto after = ranges.upper_bound(address);
  return after != ranges.begin() ? std::prev(after)->second : Range();
}

void Pools::apply(abi::PoolChange change, Range range) {
  using enum abi::PoolChange;
  switch (change) {
    case AddPool: pools_[range.begin] = range; break;
    case SetPart: parts_[range.begin] = range; break;
    case RemovePart: parts_.erase(range.begin); break;
    case ClearPool:
    case RemovePool: {
      const auto pool = pools_.find(range.begin);
      if (pool == pools_.end()) break;
      parts_.erase(parts_.lower_bound(pool->first), parts_.lower_bound(pool->second.end()));
      if (change == RemovePool) pools_.erase(pool);
    }
  }
}

Range Pools::roomAround(uint64_t address, Range whole) const {
  const Range pool = lastFrom(pools_, address);
  const auto next = pools_.upper_bound(address);
  uint64_t begin = pool.end(), end = next != pools_.end() ? next->first : UINT64_MAX;
  if (pool.contains(address)) {
    const Range part = partBefore(address);
    if (!part.contains(address)) return {};
    begin = part.begin;
    end = part.end();
  }
  begin = std::max(begin, whole.begin);
  return {begin, std::min(end, whole.end()) - begin};
}

Range Pools::partBefore(uint64_t address) const {
  const Range part = lastFrom(parts_, address);
  return part.begin >= lastFrom(pools_, address).begin ? part : Range();
}

}  // namespace lockstep::check
