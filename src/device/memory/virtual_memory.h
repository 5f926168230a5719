// Device addresses that the program reserves, and the pages that it maps into them.
#pragma once

#include <vector>

#include "device/memory/memory.h"

namespace lockstep::device {

/// It lasts while the program holds its handle or has it mapped.
class PhysicalMemory {
 public:
  /// Throws std::bad_alloc.
  PhysicalMemory(uint64_t bytes, const CUmemAllocationProp& properties, Budget& budget,
                 std::unique_ptr<SharedPages> imported = nullptr);
  ~PhysicalMemory() { budget_.used -= bytes; }

  const uint64_t bytes;
  const CUmemAllocationProp properties;
  const std::unique_ptr<SharedPages> pages;

 private:
  Budget& budget_;
};

/// Each function throws Failure.
class VirtualMemory {
 public:
  static constexpr uint64_t kGranularity = kHugePageBytes;

  explicit VirtualMemory(Memory& memory) : memory_(memory) {}

  uint64_t reserve(uint64_t bytes, uint64_t alignment);
  void unreserve(Range range);
  void map(Range range, std::shared_ptr<PhysicalMemory> pages, Context& owner);
  void unmap(Range range);
  void setAccess(Range range, CUmemAccess_flags access);

 private:
  struct Reserved {
    Range given, taken;
  };

  /// The starts of the mappings that make up exactly `range`.
  std::vector<uint64_t> mappingsIn(Range range) const;

  Memory& memory_;
  std::map<uint64_t, Reserved> reservations_;
  std::map<uint64_t, std::shared_ptr<PhysicalMemory>> mappings_;
};

}  // namespace lockstep::device
