#include "jit/cache/disk_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "support/caches.h"
#include "support/platform/machine.h"
#include "support/private_folder.h"

namespace lockstep::jit {
namespace {

namespace fs = std::filesystem;

/// A sweep reads the whole folder, so it runs about this often while the cache turns over once.
constexpr uint64_t kSweepsPerTurnover = 256;

struct Header {
  std::array<char, 16> format = {"lockstep-obj-1"};
  Digest key;
  Digest checksum;

  friend bool operator==(const Header&, const Header&) = default;
};

Header headerFor(const Digest& key, const std::vector<char>& object) {
  return {.key = key, .checksum = digestOf({object.data(), object.size()})};
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  operator int() const { return number_; }

 private:
  int number_;
};

/// Entries are machine code that we run, so nobody else may have been able to write them.
bool isOursAlone(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

std::optional<std::vector<char>> DiskCache::load(const Digest& key) const {
  const fs::path path = folder_ / hexadecimal(key);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status;
  if (file < 0 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !isOursAlone(status)) {
    return std::nullopt;
  }
  const uint64_t bytes = status.st_size;
  if (bytes < sizeof(Header) || bytes > byteLimit_) return std::nullopt;
  Header header;
  std::vector<char> object(bytes - sizeof header);
  if (read(file, &header, sizeof header) != sizeof header ||
      read(file, object.data(), object.size()) != std::ssize(object) ||
      header != headerFor(key, object)) {
    return std::nullopt;  // The store that follows a miss replaces a damaged entry.
  }
  futimens(file, nullptr);  // The sweep removes what has gone unused for longest.
  return object;
}

void DiskCache::store(const Digest& key, const std::vector<char>& object) const {
  const uint64_t bytes = sizeof(Header) + object.size();
  if (bytes > byteLimit_ || !fitsFileLimit(bytes) || !preparePrivateFolder(folder_)) return;

  // An entry appears whole or not at all. What a killed process leaves behind is swept in its turn,
  // and what a power cut tears fails the checksum.
  std::string partial = folder_ / "partial-XXXXXX";
  const Descriptor file(mkostemp(partial.data(), O_CLOEXEC));
  if (file < 0) return;
  const Header header = headerFor(key, object);
  if (write(file, &header, sizeof header) != sizeof header ||
      write(file, object.data(), object.size()) != std::ssize(object) ||
      rename(partial.c_str(), (folder_ / hexadecimal(key)).c_str()) != 0) {
    unlink(partial.c_str());
  }

  // The key is a fair die, and the chance of a sweep grows with what was added.
  uint64_t die = 0;
  std::memcpy(&die, key.data(), sizeof die);
  if (die % byteLimit_ < bytes * kSweepsPerTurnover) sweep();
}

void DiskCache::sweep() const {
  struct Entry {
    fs::file_time_type used;
    uint64_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error), end; file != end; file.increment(error)) {
    if (!kKernelCache.owns(file->path())) continue;
    const uint64_t bytes = file->file_size(error);
    if (!error) entries.push_back({file->last_write_time(error), bytes, file->path()});
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  uint64_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > byteLimit_) fs::remove(entry.path, error);
  }
}

}  // namespace lockstep::jit
