// A program that works only because host and device share memory would crash on a GPU, so the CPU
// device keeps two address spaces. Device addresses lie in a range that is never mapped, and their
// storage lies a constant offset away. Kernels add that offset to every address:
//
//                        host code reads          a kernel reads
//   device  0x3000'...   0x3000'...  faults       0x2000'...  the storage
//   host    0x7ffc'...   0x7ffc'...  the stack    0x6ffc'...  faults
//
// Pinned and managed memory is mapped at both addresses. The offset is negative because the sum of
// a stack address and a positive one is not canonical on x86, whose fault then hides the address.
#pragma once

#include <optional>

#include "device/memory/range_allocator.h"
#include "support/platform/pages.h"

namespace lockstep::device {

class AddressSpace {
 public:
  /// Throws UserError if the process may not reserve enough addresses.
  AddressSpace();

  Range deviceRange() const { return deviceRange_; }
  uint64_t storageOffset() const { return storageOffset_; }
  Range storageOf(Range range) const { return {range.begin + storageOffset_, range.bytes}; }

  /// Device addresses that start on a huge page and have an unused one after them.
  std::optional<Range> reserve(uint64_t bytes);
  void release(Range range);

 private:
  bool reserveFarApart();
  bool reserveSideBySide(uint64_t bytes);

  Reservation device_, storage_;
  Range deviceRange_;
  uint64_t storageOffset_ = 0;
  RangeAllocator unused_;
};

}  // namespace lockstep::device
