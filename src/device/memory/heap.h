// Pages for allocations, laid out as a GPU lays them out: small ones are packed together, and a
// large one has whole huge pages of its own. So a slight overrun passes, and a far one faults.
#pragma once

#include <deque>
#include <map>

#include "device/memory/address_space.h"

namespace lockstep::device {

class Heap {
 public:
  enum class Visibility { DeviceOnly, HostToo };

  struct Block {
    uint64_t address = 0;
    Range extent;  ///< All that was set aside for it.
    const void* owner = nullptr;
  };

  /// Up to `spareLimit` bytes of freed pages stay in memory, because fresh ones are slow to touch.
  Heap(AddressSpace& space, Visibility visibility, uint64_t spareLimit)
      : space_(space), visibility_(visibility), spareLimit_(spareLimit) {}

  /// Blocks of different owners never share a page. Throws std::bad_alloc.
  Block allocate(uint64_t bytes, bool zeroed, const void* owner = nullptr);
  void free(const Block& block);

 private:
  // For a tool that wants a gap after each block, and no address to come back soon.
  Block allocateApart(uint64_t bytes, const void* owner);
  void quarantine(const Block& block);

  Block allocateSmall(uint64_t bytes, const void* owner);
  Block allocateLarge(uint64_t bytes, bool zeroed);
  /// The result includes the gap, which stays closed.
  Range mapSpan(uint64_t bytes, uint64_t gapBytes = 0);
  void unmapSpan(Range span);
  bool applyToViews(bool (*change)(Range), Range span) const;
  void trimSpares(uint64_t limit);

  AddressSpace& space_;
  Visibility visibility_;
  uint64_t spareLimit_;
  std::map<const void*, RangeAllocator> small_;
  std::deque<Range> spares_;  ///< The oldest first. They fault, as freed memory does on a GPU.
  uint64_t spareBytes_ = 0;
  uint64_t largeCount_ = 0;
  uint64_t apartCount_ = 0;        ///< Live blocks with a span of their own.
  std::deque<Block> quarantined_;  ///< The oldest first.
  uint64_t quarantinedBytes_ = 0;
};

}  // namespace lockstep::device
