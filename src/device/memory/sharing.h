// Device memory that other processes can map.
//
// Allocations are private pages, so an export moves those pages into one sparse file, at the offset
// of their device address. Another process opens that file and maps them at addresses of its own.
#pragma once

#include "device/memory/memory.h"

namespace lockstep::device {

/// Bytes of a file that some process holds open. This is what the API's opaque handles contain.
struct Ticket {
  static constexpr uint64_t kFormat = 0x4c6f636b'00000001;

  uint64_t format = kFormat;
  int32_t process = 0, descriptor = 0;
  uint64_t fileId = 0;
  Range range;

  static Ticket of(const SharedPages& pages, Range range);
  bool isFor(const SharedPages& pages) const;

  /// Opens the file of another process. Throws Failure.
  std::unique_ptr<SharedPages> redeem() const;
};

/// Each function throws Failure.
class Sharing {
 public:
  explicit Sharing(Memory& memory) : memory_(memory) {}

  const SharedPages& file();

  /// No work may be running: the pages change places.
  Ticket exportAllocation(const Allocation& allocation);
  Allocation& importAllocation(const Ticket& ticket, const SharedPages& file, Context& context);

 private:
  bool isInFile(uint64_t page);

  Memory& memory_;
  std::optional<SharedPages> file_;
  std::map<uint64_t, uint64_t> exportedIds_;  ///< By the allocation's address.
};

}  // namespace lockstep::device
