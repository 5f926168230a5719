// Compiled kernels on disk. The cache only ever saves time: whatever goes wrong is a miss.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "jit/cache/digest.h"

namespace lockstep::jit {

/// Any number of threads and processes may use one folder at once.
class DiskCache {
 public:
  DiskCache(std::filesystem::path folder, uint64_t byteLimit)
      : folder_(std::move(folder)), byteLimit_(byteLimit) {}

  std::optional<std::vector<char>> load(const Digest& key) const;
  void store(const Digest& key, const std::vector<char>& object) const;

 private:
  void sweep() const;

  std::filesystem::path folder_;
  uint64_t byteLimit_;
};

}  // namespace lockstep::jit
