// The parts of the cache, each a folder in cacheFolder().
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "support/catalogue.h"

namespace lockstep {

struct CachePart {
  const char* folder;
  uint64_t byteLimit;
  const char* contents;
  std::string_view mark;  ///< What each entry starts with.

  /// Whether Lockstep wrote this. LOCKSTEP_CACHE may name a project with a `kernels` of its own.
  bool owns(const std::filesystem::path& entry) const;
};

constexpr CachePart kBuildCache = {"builds-1", uint64_t{3} << 30,
                                   N_("programs and precompiled headers")};
constexpr CachePart kKernelCache = {"kernels", uint64_t{512} << 20,
                                    N_("kernels compiled for the CPU"), "lockstep-obj"};
constexpr CachePart kCacheParts[] = {kBuildCache, kKernelCache};

}  // namespace lockstep
