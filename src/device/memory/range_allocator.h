#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "support/platform/pages.h"

namespace lockstep::device {

/// Hands out the smallest free range that fits, and joins neighbours when they come back. Its
/// records lie outside the ranges, where a kernel's overrun cannot damage them.
class RangeAllocator {
 public:
  std::optional<uint64_t> take(uint64_t bytes) {
    const auto fit = bySize_.lower_bound({bytes, 0});
    if (fit == bySize_.end()) return std::nullopt;
    const Range found = {fit->second, fit->first};
    remove(found);
    if (found.bytes > bytes) insert({found.begin + bytes, found.bytes - bytes});
    return found.begin;
  }

  void give(Range range) {
    if (const auto next = byAddress_.find(range.end()); next != byAddress_.end()) {
      range.bytes += next->second;
      remove({next->first, next->second});
    }
    if (const auto after = byAddress_.lower_bound(range.begin); after != byAddress_.begin()) {
      const Range previous = {std::prev(after)->first, std::prev(after)->second};
      if (previous.end() == range.begin) {
        range = {previous.begin, previous.bytes + range.bytes};
        remove(previous);
      }
    }
    insert(range);
  }

 private:
  void insert(Range range) {
    byAddress_.emplace(range.begin, range.bytes);
    bySize_.emplace(range.bytes, range.begin);
  }

  void remove(Range range) {
    byAddress_.erase(range.begin);
    bySize_.erase({range.bytes, range.begin});
  }

  std::map<uint64_t, uint64_t> byAddress_;
  std::set<std::pair<uint64_t, uint64_t>> bySize_;
};

}  // namespace lockstep::device
