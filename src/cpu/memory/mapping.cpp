#include "cpu/memory/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

#include <new>

namespace lockstep::cpu {
namespace {

constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void* pointer(uint64_t address) { return reinterpret_cast<void*>(address); }

}  // namespace

uint64_t pageBytes() {
  static const uint64_t bytes = sysconf(_SC_PAGESIZE);
  return bytes;
}

bool isMappedOnHost(uint64_t address) {
  unsigned char resident = 0;
  return mincore(pointer(address / pageBytes() * pageBytes()), 1, &resident) == 0;
}

Reservation::~Reservation() {
  if (range_.bytes != 0) munmap(pointer(range_.begin), range_.bytes);
}

std::optional<Reservation> Reservation::make(uint64_t bytes, uint64_t address) {
  void* start = mmap(pointer(address), bytes, PROT_NONE, kAnonymous, -1, 0);
  if (start == MAP_FAILED) return std::nullopt;
  Reservation reservation;
  reservation.range_ = {reinterpret_cast<uint64_t>(start), bytes};
  if (address != 0 && start != pointer(address)) return std::nullopt;
  return reservation;
}

bool openPages(Range range) {
  return mprotect(pointer(range.begin), range.bytes, PROT_READ | PROT_WRITE) == 0;
}

bool closePages(Range range) { return mprotect(pointer(range.begin), range.bytes, PROT_NONE) == 0; }

void discardPages(Range range) {
  mmap(pointer(range.begin), range.bytes, PROT_NONE, kAnonymous | MAP_FIXED, -1, 0);
}

void preferHugePages(Range range) { madvise(pointer(range.begin), range.bytes, MADV_HUGEPAGE); }

SharedPages::SharedPages(uint64_t bytes) : file_(memfd_create("lockstep", MFD_CLOEXEC)) {
  if (file_ >= 0 && ftruncate(file_, bytes) == 0) return;
  close(file_);
  throw std::bad_alloc();
}

SharedPages::~SharedPages() { close(file_); }

bool SharedPages::mapAt(Range range) const {
  return mmap(pointer(range.begin), range.bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, file_, 0) !=
         MAP_FAILED;
}

}  // namespace lockstep::cpu
