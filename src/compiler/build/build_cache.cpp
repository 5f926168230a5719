#include "compiler/build/build_cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <map>

#include "compiler/stamps.h"
#include "support/caches.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/private_folder.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Another process may be about to open a product that it has just found.
constexpr auto kGracePeriod = 1min;
constexpr auto kAbandonedAfter = 24h;

}  // namespace

std::string digestOf(const Strings& words) {
  const std::string bytes = join(words, std::string(1, '\0'));
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  char digits[33];
  std::snprintf(digits, sizeof digits, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  return digits;
}

uint64_t bytesOfEntry(const fs::path& entry) {
  std::error_code failure;
  if (const uint64_t bytes = file_size(entry, failure); !failure) return bytes;
  uint64_t bytes = 0;
  for (const fs::path& part : fs::directory_iterator(entry, failure)) bytes += bytesOfEntry(part);
  return bytes;
}

std::optional<BuildCache> BuildCache::open() {
  const fs::path folder = absolute(cacheFolder()) / kBuildCache.folder;
  if (!preparePrivateFolder(folder)) return std::nullopt;
  return BuildCache(folder);
}

std::optional<Product> BuildCache::find(const Strings& key) const {
  const fs::path index = folder_ / digestOf(key);
  std::string text;
  try {
    text = readFile(index);
  } catch (const UserError&) {
    return std::nullopt;
  }
  const size_t nameEnd = text.find('\n');
  Product product{folder_ / text.substr(0, nameEnd), text.substr(nameEnd + 1)};
  // The product's own stamp comes last, which also shows that the index is whole.
  if (!product.stamps.ends_with(stampOf(product.file)) || !stampsAreCurrent(product.stamps)) {
    return std::nullopt;
  }
  product.stamps.resize(product.stamps.size() - stampOf(product.file).size());
  std::error_code ignored;
  fs::last_write_time(index, fs::file_time_type::clock::now(), ignored);
  return product;
}

Product BuildCache::store(const Strings& key, const Product& product) const {
  const std::string index = digestOf(key);
  evict(index);
  // The folder may be one that the user has made, and that others can read.
  const auto keepPrivate = [&] { fs::permissions(product.file, fs::perms::owner_all); };
  keepPrivate();
  const std::string name = index + "." + digestOf({stampOf(product.file)}).substr(0, 12) +
                           product.file.extension().string();
  fs::rename(product.file, folder_ / name);
  writeFile(product.file, name + '\n' + product.stamps + stampOf(folder_ / name));
  keepPrivate();
  fs::rename(product.file, folder_ / index);
  return {folder_ / name, product.stamps};
}

fs::path BuildCache::keepText(const fs::path& name, const std::string& text) const {
  const std::string index = digestOf({name, text});
  const fs::path entry = folder_ / index;
  std::error_code anotherWasFirst;
  if (!exists(entry)) {
    evict(index);
    const TemporaryFolder draft(folder_);
    writeFile(draft.path() / name, text);
    fs::rename(draft.path(), entry, anotherWasFirst);
  }
  fs::last_write_time(entry, fs::file_time_type::clock::now());
  return entry / name;
}

void BuildCache::evict(const std::string& renewedIndex) const {
  struct Entry {
    fs::path path;
    uintmax_t bytes;
  };
  const auto now = fs::file_time_type::clock::now();
  std::multimap<fs::file_time_type, Entry> byLastUse;
  uintmax_t total = 0;
  std::error_code gone;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_, gone)) {
    const auto made = file.last_write_time(gone);
    if (gone) continue;
    const std::string name = file.path().filename();
    if (name.starts_with("lockstep-")) {  // A TemporaryFolder.
      if (now - made > kAbandonedAfter) fs::remove_all(file, gone);
      continue;
    }
    if (!kBuildCache.owns(file)) continue;
    const auto used =
        std::max(made, fs::last_write_time(folder_ / name.substr(0, name.find('.')), gone));
    if (name.starts_with(renewedIndex + ".") && now - made > kGracePeriod) {
      fs::remove(file, gone);
      continue;
    }
    const uintmax_t bytes = bytesOfEntry(file);
    total += bytes;
    byLastUse.emplace(used, Entry{file, bytes});
  }
  for (const auto& [used, entry] : byLastUse) {
    if (total <= kBuildCache.byteLimit || now - used < kGracePeriod) break;
    fs::remove_all(entry.path, gone);
    total -= entry.bytes;
  }
}

}  // namespace lockstep::compiler
