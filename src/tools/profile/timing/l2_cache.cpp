#include "tools/profile/timing/l2_cache.h"

#include <algorithm>

#include "tools/profile/model/requests.h"

namespace lockstep::profile {
namespace {

constexpr uint64_t kPieceBytes = 256 * kKiB;
constexpr uint64_t kSlices = 32;

}  // namespace

bool L2Cache::holds(uint64_t address) const { return places_.contains(address / kPieceBytes); }

double L2Cache::secondsFor(double bytes, double lines) const {
  return bytes == 0 ? 0 : std::max(bytes / timing_.memoryBytes, lines / timing_.memoryLines);
}

double L2Cache::serve(std::span<Touch> touches) {
  double seconds = 0;
  for (uint64_t slice = 0; slice < kSlices; ++slice) {
    for (Touch& touch : touches) {
      const Range range = touch.range;
      if (range.bytes == 0) continue;
      const uint64_t first = range.begin / kPieceBytes,
                     count = (range.end() - 1) / kPieceBytes + 1 - first;
      for (uint64_t i = count * slice / kSlices; i < count * (slice + 1) / kSlices; ++i) {
        const uint64_t begin = (first + i) * kPieceBytes;
        const double bytes =
            std::min(range.end(), begin + kPieceBytes) - std::max(range.begin, begin);
        seconds += serve(touch, first + i, bytes / range.bytes);
      }
    }
  }
  return seconds;
}

double L2Cache::serve(Touch& touch, uint64_t number, double share) {
  const auto [place, isNew] = places_.try_emplace(number);
  if (isNew) place->second = pieces_.insert(pieces_.begin(), {number});
  pieces_.splice(pieces_.begin(), pieces_, place->second);
  Piece& piece = pieces_.front();
  const double lines = share * touch.lines;
  const double added = std::max(lines * kLineBytes - piece.bytes, 0.0);
  const double missed = added == 0 ? 0 : added / (lines * kLineBytes);
  touch.missedShare += share * missed;
  double seconds = missed * secondsFor(share * touch.readBytes, lines);
  piece.bytes += added;
  piece.secondsToWrite =
      std::max(piece.secondsToWrite, secondsFor(share * touch.writtenBytes, lines));
  for (bytes_ += added; bytes_ > timing_.keptBytes && !pieces_.empty(); pieces_.pop_back()) {
    const Piece& oldest = pieces_.back();
    bytes_ -= oldest.bytes;
    seconds += oldest.secondsToWrite;
    places_.erase(oldest.number);
  }
  return seconds;
}

}  // namespace lockstep::profile
