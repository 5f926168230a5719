#include "device/memory/address_space.h"

#include <algorithm>
#include "support/error.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

// Clear of the heap, the libraries and AddressSanitizer's ranges, both with and without the offset.
constexpr uint64_t kDeviceBase = 0x3000'0000'0000;
constexpr uint64_t kStorageBase = 0x2000'0000'0000;
constexpr uint64_t kPreferredBytes = 8192 * kGiB;
constexpr uint64_t kLeastBytes = 256 * kMiB;

uint64_t withGuard(uint64_t bytes) { return roundUp(bytes, kHugePageBytes) + kHugePageBytes; }

}  // namespace

AddressSpace::AddressSpace() {
  if (!reserveFarApart()) {
    for (uint64_t bytes = kPreferredBytes / 32; !reserveSideBySide(bytes); bytes /= 2) {
      if (bytes <= kLeastBytes) {
        throw UserError(tr("the CPU device cannot reserve its addresses; raise `ulimit -v`"));
      }
    }
  }
  // An index far below the first allocation is still known as a device address.
  const uint64_t margin = deviceRange_.bytes / 16;
  unused_.give({deviceRange_.begin + margin, deviceRange_.bytes - margin});
}

bool AddressSpace::reserveFarApart() {
  auto device = Reservation::make(kPreferredBytes, kDeviceBase);
  auto storage = Reservation::make(kPreferredBytes, kStorageBase);
  if (!device || !storage) return false;
  device_ = std::move(*device);
  storage_ = std::move(*storage);
  deviceRange_ = device_.range();
  storageOffset_ = kStorageBase - kDeviceBase;
  return true;
}

bool AddressSpace::reserveSideBySide(uint64_t bytes) {
  auto both = Reservation::make(2 * bytes + kHugePageBytes);
  if (!both) return false;
  storage_ = std::move(*both);
  deviceRange_ = {roundUp(storage_.range().begin, kHugePageBytes) + bytes, bytes};
  storageOffset_ = -bytes;
  return true;
}

std::optional<Range> AddressSpace::reserve(uint64_t bytes) {
  if (bytes > deviceRange_.bytes) return std::nullopt;
  const auto begin = unused_.take(withGuard(bytes));
  if (!begin) return std::nullopt;
  return Range{*begin, bytes};
}

void AddressSpace::release(Range range) { unused_.give({range.begin, withGuard(range.bytes)}); }

}  // namespace lockstep::device
