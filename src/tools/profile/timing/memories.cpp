// Only some blocks are followed, so what a launch uses of an array is an estimate: the bytes that
// are new to each block, summed over all blocks, but at most those from the lowest to the highest.
// The first is right where blocks share nothing, and the second where they share much.
#include "tools/profile/timing/memories.h"

#include <algorithm>
#include <cmath>

namespace lockstep::profile {
namespace {

using Kind = device::Allocation::Kind;

constexpr double kMicro = 1e6;
constexpr uint64_t kSmallArrayBytes = 32 * kKiB;
/// The bus carries as much for a lone sector as for these bytes in a row.
constexpr double kLeastBusBytes = 112;
/// A line that is written in part must be read, and memory must turn round twice.
constexpr double kCostOfScatteredWrite = 2.7;

}  // namespace

/// Sites whose addresses overlap.
struct Memories::Array {
  Traffic loads, stores;
  std::vector<Range> parts;  ///< Of allocations.

  double bytes() const {
    double sum = 0;
    for (const Range part : parts) sum += part.bytes;
    return sum;
  }

  double scatteredLines() const { return loads.scatteredLines + stores.scatteredLines; }

  /// How many of `all` things are hit by so many throws.
  double distinct(double throws, double all) const {
    const bool isRandom = 2 * scatteredLines() > loads.lines + stores.lines;
    return isRandom ? all * -std::expm1(-throws / all) : std::min(throws, all);
  }

  Touch touchOf(Range part) const {
    const double all = bytes(), share = part.bytes / all;
    const double written = distinct(stores.newBytes, all);
    const bool needsOldBytes = stores.isAtomic || stores.storedBytes < 0.8 * written;
    return {part, share * distinct(std::max(loads.newLines, stores.newLines), all / kLineBytes),
            share * std::max(distinct(loads.newBytes, all), needsOldBytes * written),
            share * written};
  }
};

L2Cache& Memories::cacheOf(int device) {
  return caches_.try_emplace(device, timing_).first->second;
}

double Memories::shareBeyondCache(double bytes) const {
  return 1 - timing_.keptBytes / std::max(bytes, timing_.keptBytes);
}

bool Memories::isOnHost(uint64_t address) {
  device::Allocation* allocation = memory_.find(address);
  if (allocation == nullptr || allocation->isOnHost()) return true;
  return allocation->kind == Kind::Managed &&
         allocation->advice.common({address, 1}).preferredLocation == CU_DEVICE_CPU;
}

Surroundings::Home Memories::homeOf(int device, uint64_t line) {
  // The line may begin before its allocation.
  const device::Allocation* allocation = memory_.find(line);
  if (allocation == nullptr) allocation = memory_.find(line + kLineBytes - 1);
  if (allocation == nullptr) return {timing_.l2Cycles};
  return {allocation->isOnHost()        ? timing_.busCycles
          : cacheOf(device).holds(line) ? timing_.l2Cycles
                                        : timing_.memoryCycles,
          allocation->range.bytes <= kSmallArrayBytes};
}

std::vector<Memories::Array> Memories::arraysOf(std::vector<Traffic> traffic) const {
  std::erase_if(traffic, [](const Traffic& site) { return site.lowestLine > site.highestLine; });
  std::ranges::stable_sort(traffic, {}, &Traffic::lowestLine);
  std::vector<Array> arrays;
  for (auto site = traffic.begin(); site != traffic.end();) {
    Array array;
    const uint64_t begin = site->lowestLine * kLineBytes;
    uint64_t end = begin + 1;
    for (; site != traffic.end() && site->lowestLine * kLineBytes < end; ++site) {
      (site->isWritten ? array.stores : array.loads).add(*site, 1);
      end = std::max(end, (site->highestLine + 1) * kLineBytes);
    }
    const auto& all = memory_.allocations();
    auto next = all.upper_bound(begin);
    for (next = next == all.begin() ? next : std::prev(next);
         next != all.end() && next->first < end; ++next) {
      const Range whole = next->second.range;
      const uint64_t first = std::max(begin, whole.begin), last = std::min(end, whole.end());
      if (first < last) array.parts.push_back({first, last - first});
    }
    if (!array.parts.empty()) arrays.push_back(std::move(array));
  }
  return arrays;
}

bool Memories::bringToDevice(const Touch& touch, Limits& limits) {
  if (isOnHost(touch.range.begin)) return false;
  device::Allocation& allocation = *memory_.find(touch.range.begin);
  if (allocation.kind != Kind::Managed) return true;
  const bool leavesCopy =
      touch.writtenBytes == 0 && allocation.advice.common(touch.range).readMostly;
  limits[Limit::Faults] += kMicro * managed.fault(touch.range, touch.lines, leavesCopy);
  return true;
}

Service Memories::serveLaunch(int device, std::vector<Traffic> traffic, double waves) {
  Service service;
  Limits& limits = service.limits;
  Traffic loads, stores;
  Traffic local;
  for (const Traffic& site : traffic) {
    (site.isWritten ? stores : loads).add(site, 1);
    if (site.lowestLine > site.highestLine) local.add(site, 1);
  }
  limits[Limit::L2] =
      kMicro * overlapped(std::max(loads.sectors * kSectorBytes / timing_.l2ReadBytes,
                                   loads.lines / timing_.l2ReadLines),
                          std::max(stores.sectors * kSectorBytes / timing_.l2WrittenBytes,
                                   stores.lines / timing_.l2WrittenLines));

  std::vector<Touch> touches;
  std::vector<const Array*> owners;
  double waitsOnBus = 0, busReads = 0, busWrites = 0, usedBytes = 0;
  const std::vector<Array> arrays = arraysOf(std::move(traffic));
  for (const Array& array : arrays) {
    for (const Range part : array.parts) {
      const Touch touch = array.touchOf(part);
      service.readBytes += touch.readBytes;
      service.writtenBytes += touch.writtenBytes;
      if (bringToDevice(touch, limits)) {
        touches.push_back(touch);
        owners.push_back(&array);
        usedBytes += touch.lines * kLineBytes;
        continue;
      }
      const double share = part.bytes / array.bytes();
      const auto carried = [&](const Traffic& side) {
        return share * std::max(side.sectors * kSectorBytes, side.lines * kLeastBusBytes);
      };
      busReads += carried(array.loads);
      busWrites += carried(array.stores);
      waitsOnBus += share * (array.loads.waits + array.stores.waits);
    }
  }
  limits[Limit::Bus] = kMicro * overlapped(busReads, busWrites) / timing_.pinnedBytes;

  double seconds = cacheOf(device).serve(touches);
  const double lostShare = shareBeyondCache(usedBytes);
  // What all blocks share is not lost, however long ago one of them used it.
  double lostLines = lostShare * (loads.lostLines + stores.lostLines);
  // Each wave's threads use the local memory of the wave before.
  const double lostOfLocal = shareBeyondCache(local.newLines * kLineBytes / waves);
  lostLines += lostOfLocal * local.lines;
  seconds += lostOfLocal * local.scatteredLines / timing_.memoryLines / 2;
  seconds += lostLines * kLineBytes / timing_.memoryBytes;
  double missedLines = lostLines;
  double waitsOnMemory =
      loads.lines == 0 ? 0 : loads.waits * std::min(lostLines / loads.lines, 1.0);
  for (size_t i = 0; i < touches.size(); ++i) {
    const Touch& touch = touches[i];
    const Array& array = *owners[i];
    const double share = touch.range.bytes / array.bytes();
    // Blocks that share lines in order do so at about one time. Scattered uses come at any time.
    const double again = lostShare * std::max(share * array.scatteredLines() - touch.lines, 0.0);
    seconds += again * (touch.writtenBytes > 0 ? kCostOfScatteredWrite : 1) / timing_.memoryLines;
    const double asked = share * (array.loads.lines + array.stores.lines);
    const double missed = touch.missedShare * touch.lines + again;
    missedLines += missed;
    // All the blocks of a wave wait for a line that one of them has missed, and a wait is for the
    // slowest of several lines.
    const double news = share * std::max(array.loads.newLines, array.stores.newLines);
    const double firstUses =
        touch.missedShare * std::max(1 / waves, 2 * touch.lines / std::max(news, 1.0));
    waitsOnMemory +=
        share * (array.loads.waits + array.stores.waits) *
        std::min(std::min(firstUses, touch.missedShare) + again / std::max(asked, 1.0), 1.0);
  }
  limits[Limit::Memory] = kMicro * seconds;
  if (const double lines = loads.lines + stores.lines; lines > 0)
    service.l2HitShare = std::max(1 - missedLines / lines, 0.0);

  const double waits = std::max(loads.waits + stores.waits, 1e-9);
  service.missCycles =
      timing_.l2Cycles +
      (timing_.memoryCycles - timing_.l2Cycles) * std::min(waitsOnMemory / waits, 1.0) +
      (timing_.busCycles - timing_.l2Cycles) * waitsOnBus / waits;
  return service;
}

Limits Memories::serve(int device, std::span<const Touch> touches) {
  Limits limits;
  std::vector<Touch> onDevice;
  for (const Touch& touch : touches) {
    if (!bringToDevice(touch, limits)) {
      limits[Limit::Bus] +=
          kMicro * std::max(touch.readBytes, touch.writtenBytes) / timing_.pinnedBytes;
      continue;
    }
    onDevice.push_back(touch);
    if (memory_.find(touch.range.begin)->kind == Kind::Managed) managed.ignoreUse();
    limits[Limit::L2] =
        overlapped(limits[Limit::L2], kMicro * (touch.readBytes / timing_.l2ReadBytes +
                                                touch.writtenBytes / timing_.l2WrittenBytes));
  }
  const double memory = kMicro * cacheOf(device).serve(onDevice);
  // Such work is made to overlap fully.
  limits[Limit::L2] = withoutOverlapped(limits[Limit::L2], memory);
  limits[Limit::Memory] = memory;
  return limits;
}

}  // namespace lockstep::profile
