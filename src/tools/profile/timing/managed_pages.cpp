#include "tools/profile/timing/managed_pages.h"

#include <algorithm>
#include <cmath>

namespace lockstep::profile {
namespace {

/// The driver takes faults in batches, and fetches ever more around each.
constexpr double kBytesOfFirstBatch = 16 * kKiB, kBytesAroundFault = 2 * kMiB;
/// A page that nobody has used yet has only to be mapped.
constexpr double kShareOfMapping = 0.6;
/// Then the driver leaves the page with the host, and kernels reach it over the bus.
constexpr uint32_t kMostBounces = 10;

}  // namespace

Range ManagedPages::Pieces::at(size_t index) const {
  const uint64_t begin = range.begin + index * kPieceBytes;
  return {begin, std::min(kPieceBytes, range.end() - begin)};
}

void ManagedPages::add(Range allocation) {
  const std::lock_guard lock(mutex_);
  const uint64_t begin = allocation.begin & -pageBytes();
  const Range pages = {begin, roundUp(allocation.end(), pageBytes()) - begin};
  const size_t count = roundUp(pages.bytes, kPieceBytes) / kPieceBytes;
  forgetUse(allocations_[allocation.begin] = {pages, std::vector(count, Place::Nowhere)});
}

void ManagedPages::remove(Range allocation) {
  const std::lock_guard lock(mutex_);
  allocations_.erase(allocation.begin);
}

void ManagedPages::forgetUse(const Pieces& pieces) {
  const auto isWatched = [](Place place) { return place != Place::Host; };
  const auto begin = pieces.places.begin(), end = pieces.places.end();
  for (auto first = begin; (first = std::find_if(first, end, isWatched)) != end;) {
    const auto last = std::find_if_not(first, end, isWatched);
    const uint64_t start = pieces.at(first - begin).begin;
    lockstep::forgetUse({start, pieces.at(last - 1 - begin).end() - start});
    first = last;
  }
}

std::pair<double, double> ManagedPages::move(Range range, Place to) {
  const std::lock_guard lock(mutex_);
  auto found = allocations_.upper_bound(range.end() - 1);
  if (found == allocations_.begin()) return {};
  Pieces& pieces = (--found)->second;
  const bool isSmall = range.bytes <= kPieceBytes;
  if (isSmall && pieces.bounces == kMostBounces) return {};
  double moved = 0, mapped = 0;
  const size_t last = (range.end() - 1 - pieces.range.begin) / kPieceBytes;
  for (size_t i = (range.begin - pieces.range.begin) / kPieceBytes; i <= last; ++i) {
    const Place from = std::exchange(pieces.places[i], to);
    if (from == Place::Nowhere) mapped += pieces.at(i).bytes;
    if (from == (to == Place::Host ? Place::Device : Place::Host)) moved += pieces.at(i).bytes;
  }
  pieces.bounces = isSmall && moved > 0 ? pieces.bounces + 1 : 0;
  if (moved + mapped > 0) forgetUse(pieces);
  return {moved, mapped};
}

double ManagedPages::fault(Range range, double lines, bool leavesCopy) {
  const auto [moved, mapped] = move(range, leavesCopy ? Place::Both : Place::Device);
  const double bytes =
      (moved + kShareOfMapping * mapped) * std::min(lines * kBytesAroundFault / range.bytes, 1.0);
  if (bytes == 0) return 0;
  return timing_.leastFault * (1 + std::log2(1 + bytes / kBytesOfFirstBatch)) +
         bytes / timing_.faultedBytes;
}

double ManagedPages::prefetch(Range range, bool toDevice) {
  const double moved = move(range, toDevice ? Place::Device : Place::Host).first;
  if (moved == 0) return timing_.leastCopy;
  return timing_.leastFault / 2 +
         moved / (toDevice ? timing_.prefetchedBytes : timing_.pageableBytes);
}

double ManagedPages::faultsOfHost() {
  const std::lock_guard lock(mutex_);
  if (allocations_.empty() || std::exchange(faultsSeen_, pageFaultCount()) == faultsSeen_) return 0;
  double seconds = 0;
  for (auto& [address, pieces] : allocations_) {
    if (std::ranges::count(pieces.places, Place::Host) == std::ssize(pieces.places)) continue;
    const std::vector<bool> used = usedPages(pieces.range);
    double bytes = 0;
    for (size_t page = 0; page < used.size(); ++page) {
      const size_t index = page * pageBytes() / kPieceBytes;
      if (!used[page] || pieces.places[index] == Place::Both) continue;
      if (std::exchange(pieces.places[index], Place::Host) == Place::Device)
        bytes += pieces.at(index).bytes;
    }
    if (bytes > 0) seconds += timing_.leastFault + bytes / timing_.faultedBytes;
  }
  return seconds;
}

void ManagedPages::ignoreUse() {
  const std::lock_guard lock(mutex_);
  for (const auto& [address, pieces] : allocations_) forgetUse(pieces);
}

}  // namespace lockstep::profile
