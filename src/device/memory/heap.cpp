#include "device/memory/heap.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "device/base/observer.h"
#include "gpus/model.h"

namespace lockstep::device {
namespace {

constexpr uint64_t kLargeBytes = kMiB;
constexpr uint64_t kSmallSpanBytes = 2 * kHugePageBytes;
constexpr size_t kMaxSpares = 64;

// Arrays that start at one offset within a page compete for the same cache sets, and their loads
// seem to depend on each other's stores. So each starts a step further on, for the first two
// levels of cache.
constexpr uint64_t kAliasingBytes = 4 * kKiB;
constexpr uint64_t kStaggerStep = 2 * kAliasingBytes + 3 * gpus::kAllocationAlignment;
constexpr uint64_t kStaggerSteps = 8;
constexpr uint64_t kStaggerRoom = 128 * kKiB;

// Programs that read a row before their first array run on a GPU, where its neighbours are mapped.
constexpr uint64_t kLeadBytes = 32 * kKiB;
static_assert(kLeadBytes + kStaggerStep * kStaggerSteps <= kStaggerRoom);

/// Each takes several of the process's 65,530 mappings. Further small blocks share pages, with
/// smaller gaps.
constexpr uint64_t kMostApart = 4096;
constexpr uint64_t kLeastGapBytes = 4 * kKiB, kMostQuarantined = 1 << 16;

}  // namespace

Heap::Block Heap::allocate(uint64_t bytes, bool zeroed, const void* owner) {
  const bool isolates = observer().settings.isolatesAllocations;
  if (isolates && (apartCount_ < kMostApart || bytes >= kLargeBytes / 4))
    return allocateApart(bytes, owner);
  if (bytes >= kLargeBytes) return allocateLarge(bytes, zeroed);
  const Block block = allocateSmall(isolates ? 2 * bytes + kLeastGapBytes : bytes, owner);
  if (zeroed)
    std::memset(reinterpret_cast<void*>(block.address + space_.storageOffset()), 0, bytes);
  return block;
}

Heap::Block Heap::allocateApart(uint64_t bytes, const void* owner) {
  const uint64_t gap =
      std::max(bytes, std::min(128 * kMiB, space_.deviceRange().bytes / kMostQuarantined));
  const Range whole = mapSpan(roundUp(bytes + 1, kHugePageBytes), roundUp(gap, kHugePageBytes));
  if (bytes < kLargeBytes)
    applyToViews([](Range pages) { return avoidHugePages(pages), true; },
                 {whole.begin, kLargeBytes});
  ++apartCount_;
  return {whole.begin, whole, owner};
}

void Heap::quarantine(const Block& block) {
  const auto isApart = [](const Block& each) { return each.extent.bytes >= kHugePageBytes; };
  if (isApart(block)) {
    applyToViews([](Range view) { return discardPages(view), true; }, block.extent);
    --apartCount_;
  }
  quarantined_.push_back(block);
  quarantinedBytes_ += block.extent.bytes;
  while (quarantined_.size() > kMostQuarantined ||
         quarantinedBytes_ > space_.deviceRange().bytes / 4) {
    const Block oldest = quarantined_.front();
    quarantined_.pop_front();
    quarantinedBytes_ -= oldest.extent.bytes;
    isApart(oldest) ? space_.release(oldest.extent) : small_[oldest.owner].give(oldest.extent);
  }
}

Heap::Block Heap::allocateSmall(uint64_t bytes, const void* owner) {
  bytes = roundUp(std::max<uint64_t>(bytes, 1), gpus::kAllocationAlignment);
  if (bytes % kAliasingBytes == 0) bytes += gpus::kAllocationAlignment;
  auto address = small_[owner].take(bytes);
  if (!address) {
    const Range span = mapSpan(kSmallSpanBytes);
    small_[owner].give({span.begin + kLeadBytes, span.bytes - kLeadBytes});
    address = small_[owner].take(bytes);
  }
  return {*address, {*address, bytes}, owner};
}

Heap::Block Heap::allocateLarge(uint64_t bytes, bool zeroed) {
  const uint64_t spanBytes = roundUp(bytes, kHugePageBytes) + kStaggerRoom;
  const uint64_t stagger = kLeadBytes + largeCount_++ % kStaggerSteps * kStaggerStep;
  const auto spare = zeroed ? spares_.end() : std::ranges::find(spares_, spanBytes, &Range::bytes);
  Range span;
  if (spare != spares_.end() && applyToViews(openPages, *spare)) {
    span = *spare;
    spareBytes_ -= span.bytes;
    spares_.erase(spare);
  } else {
    // Spares of other sizes make way, so that they do not raise the program's peak use of memory.
    trimSpares(spareBytes_ - std::min(spareBytes_, spanBytes));
    span = mapSpan(spanBytes);
  }
  return {span.begin + stagger, span};
}

void Heap::free(const Block& block) {
  if (observer().settings.isolatesAllocations) return quarantine(block);
  if (block.extent.bytes < kHugePageBytes) return small_[block.owner].give(block.extent);
  if (block.extent.bytes > spareLimit_) return unmapSpan(block.extent);
  applyToViews(closePages, block.extent);
  spares_.push_back(block.extent);
  spareBytes_ += block.extent.bytes;
  trimSpares(spareLimit_);
}

Range Heap::mapSpan(uint64_t bytes, uint64_t gapBytes) {
  const auto view = observer().settings.viewDeviceMemory;
  const bool isDebugged = visibility_ == Visibility::DeviceOnly && view != nullptr;
  const bool hasTwoViews = visibility_ == Visibility::HostToo || isDebugged;
  const auto whole = space_.reserve(bytes + gapBytes);
  if (!whole) throw std::bad_alloc();
  const Range span = {whole->begin, bytes};
  const bool mapped = !hasTwoViews || mapTwice(span, space_.storageOf(span));
  if (!mapped || !applyToViews(openPages, span)) {
    unmapSpan(*whole);
    throw std::bad_alloc();
  }
  if (isDebugged) view(span);
  applyToViews([](Range pages) { return preferHugePages(pages), true; }, span);
  return *whole;
}

void Heap::unmapSpan(Range span) {
  discardPages(space_.storageOf(span));
  if (visibility_ == Visibility::HostToo || observer().settings.viewDeviceMemory != nullptr)
    discardPages(span);
  space_.release(span);
}

bool Heap::applyToViews(bool (*change)(Range), Range span) const {
  return change(space_.storageOf(span)) && (visibility_ == Visibility::DeviceOnly || change(span));
}

void Heap::trimSpares(uint64_t limit) {
  while (spareBytes_ > limit || spares_.size() > kMaxSpares) {
    spareBytes_ -= spares_.front().bytes;
    unmapSpan(spares_.front());
    spares_.pop_front();
  }
}

}  // namespace lockstep::device
