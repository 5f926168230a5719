// Pages of the process's address space.
#pragma once

#include <sys/mman.h>
#include <cstddef>

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "support/bits.h"

namespace lockstep {

constexpr uint64_t kKiB = 1024, kMiB = kKiB * kKiB, kGiB = kMiB * kKiB;
constexpr uint64_t kHugePageBytes = 2 * kMiB;

uint64_t pageBytes();

/// Whether the host may use the page that holds `address`.
bool isMappedOnHost(uint64_t address);

struct Range {
  uint64_t begin = 0;
  uint64_t bytes = 0;

  bool operator==(const Range&) const = default;
  uint64_t end() const { return begin + bytes; }
  bool contains(uint64_t address) const { return address - begin < bytes; }
  bool contains(Range inner) const {
    return contains(inner.begin) && inner.bytes <= end() - inner.begin;
  }
};

/// Addresses that fault until they are opened. They cost no memory until they are touched.
class Reservation {
 public:
  Reservation() = default;
  Reservation(Reservation&& other) noexcept : range_(std::exchange(other.range_, {})) {}
  Reservation& operator=(Reservation&& other) noexcept {
    std::swap(range_, other.range_);
    return *this;
  }
  ~Reservation();

  /// At exactly `address`, if that is not 0.
  static std::optional<Reservation> make(uint64_t bytes, uint64_t address = 0);

  Range range() const { return range_; }

 private:
  Range range_;
};

/// Each of these takes whole pages of a Reservation. Those with a result fail without memory.
bool openPages(Range range);
bool closePages(Range range);  ///< They fault, but keep their contents.
void discardPages(Range range);
inline void preferHugePages(Range range, bool prefers = true) {
  madvise(reinterpret_cast<void*>(range.begin), range.bytes,
          prefers ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}
inline void avoidHugePages(Range range) { preferHugePages(range, false); }
/// Of pages that are mapped twice. This view forgets that it has used them, but not their contents.
inline void forgetUse(Range range) {
  madvise(reinterpret_cast<void*>(range.begin), range.bytes, MADV_DONTNEED);
}
/// For each page, whether this view has used it since.
std::vector<bool> usedPages(Range range);
/// Grows when the program first uses a page.
uint64_t pageFaultCount();

/// Puts the same new, closed pages at two ranges of one size.
bool mapTwice(Range first, Range second);

/// Memory that can appear at several addresses, and in other processes.
class SharedPages {
 public:
  /// Throws std::bad_alloc.
  explicit SharedPages(uint64_t bytes);
  SharedPages(const SharedPages&) = delete;
  SharedPages& operator=(const SharedPages&) = delete;
  ~SharedPages();

  /// Takes over a descriptor. Null unless it is one of such pages, from any process.
  static std::unique_ptr<SharedPages> adopt(int descriptor);

  int descriptor() const { return file_; }
  uint64_t id() const;
  uint64_t bytes() const;

  /// The pages start closed.
  bool mapAt(Range range, uint64_t offset = 0) const;
  /// Moves open pages into the file, and leaves them open at the same addresses.
  bool takeOver(Range range, uint64_t offset) const;

 private:
  SharedPages() = default;

  int file_ = -1;
};

}  // namespace lockstep
