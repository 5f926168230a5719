#include "support/platform/pages.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sys/resource.h>
#include <fstream>
#include <new>

#include "support/error.h"
#include "support/language.h"
#include "support/platform/machine.h"

namespace lockstep {
namespace {

constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void* pointer(uint64_t address) { return reinterpret_cast<void*>(address); }

struct stat statusOf(int file) {
  struct stat status = {};
  fstat(file, &status);
  return status;
}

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
  void* start = pointer(range.begin);
  if (mmap(start, range.bytes, PROT_NONE, kAnonymous | MAP_FIXED, -1, 0) != MAP_FAILED) return;
  madvise(start, range.bytes, MADV_DONTNEED);  // The process has too many mappings.
}

std::vector<bool> usedPages(Range range) {
  constexpr uint64_t kPresent = uint64_t{1} << 63;
  std::vector<uint64_t> entries(range.bytes / pageBytes());
  std::ifstream("/proc/self/pagemap")
      .seekg(range.begin / pageBytes() * sizeof(uint64_t))
      .read(reinterpret_cast<char*>(entries.data()), entries.size() * sizeof(uint64_t));
  std::vector<bool> used;
  used.reserve(entries.size());
  for (const uint64_t entry : entries) used.push_back((entry & kPresent) != 0);
  return used;
}

uint64_t pageFaultCount() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

bool mapTwice(Range first, Range second) try {
  if (fitsFileLimit(first.bytes)) {
    const SharedPages pages(first.bytes);
    return pages.mapAt(first) && pages.mapAt(second);
  }
  // Linux has a way without a file, which its emulators may lack: remapping 0 bytes makes a twin.
  return mmap(pointer(first.begin), first.bytes, PROT_NONE,
              MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED &&
         mremap(pointer(first.begin), 0, second.bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
                pointer(second.begin)) != MAP_FAILED;
} catch (const std::bad_alloc&) {
  return false;
}

SharedPages::SharedPages(uint64_t bytes) {
  if (!fitsFileLimit(bytes)) {
    report(tr("memory that can be shared or mapped needs a file of {0} bytes; raise `ulimit -f`",
              bytes));
    throw std::bad_alloc();
  }
  file_ = memfd_create("lockstep", MFD_CLOEXEC);
  if (file_ >= 0 && ftruncate(file_, bytes) == 0) return;
  close(file_);
  throw std::bad_alloc();
}

SharedPages::~SharedPages() { close(file_); }

std::unique_ptr<SharedPages> SharedPages::adopt(int descriptor) {
  std::unique_ptr<SharedPages> pages(new SharedPages);
  pages->file_ = descriptor;
  const bool isInMemory = fcntl(descriptor, F_GET_SEALS) >= 0;
  return isInMemory ? std::move(pages) : nullptr;
}

uint64_t SharedPages::id() const { return statusOf(file_).st_ino; }

uint64_t SharedPages::bytes() const { return statusOf(file_).st_size; }

bool SharedPages::mapAt(Range range, uint64_t offset) const {
  return mmap(pointer(range.begin), range.bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, file_,
              offset) != MAP_FAILED;
}

bool SharedPages::takeOver(Range range, uint64_t offset) const {
  for (uint64_t done = 0; done < range.bytes;) {
    const ssize_t written =
        pwrite(file_, pointer(range.begin + done), range.bytes - done, offset + done);
    if (written <= 0) return false;
    done += written;
  }
  return mapAt(range, offset) && openPages(range);
}

}  // namespace lockstep
