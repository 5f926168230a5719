// Keeps executables and precompiled headers for as long as what they were made from is unchanged.
//
// An entry is an index file KEY, which names a product file and stamps its inputs and the product
// itself. Both arrive by rename, and a product's name is never reused, so a process that is killed
// or that races with another cannot leave an index that vouches for the wrong file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "support/text.h"

namespace lockstep::compiler {

struct Product {
  std::filesystem::path file;
  std::string stamps;  ///< Of what it was made from.
};

class BuildCache {
 public:
  /// Empty if the cache's folder cannot be written, or belongs to another user.
  static std::optional<BuildCache> open();

  /// Scratch folders made here are on the cache's file system.
  const std::filesystem::path& folder() const { return folder_; }

  std::optional<Product> find(const Strings& key) const;

  /// Moves the product's file, which lies below folder(), to its lasting place.
  Product store(const Strings& key, const Product& product) const;

  /// A file of that name and text, in a folder that is an entry of its own.
  std::filesystem::path keepText(const std::filesystem::path& name, const std::string& text) const;

 private:
  explicit BuildCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Removes the earlier products of an index, and the least recently used beyond the size limit.
  void evict(const std::string& renewedIndex) const;

  std::filesystem::path folder_;
};

/// Of a file, or of those in a folder. 0 for what has gone meanwhile.
uint64_t bytesOfEntry(const std::filesystem::path& entry);

/// 32 hexadecimal digits.
std::string digestOf(const Strings& words);

}  // namespace lockstep::compiler
