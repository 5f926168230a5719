// The parts of the cache, each a folder in cacheFolder().
#pragma once

#include <cstdint>

#include "support/catalogue.h"

namespace lockstep {

struct CachePart {
  const char* folder;
  uint64_t byteLimit;
  const char* contents;
};

constexpr CachePart kBuildCache = {"builds-1", uint64_t{1} << 30,
                                   N_("programs and precompiled headers")};
constexpr CachePart kKernelCache = {"kernels", uint64_t{512} << 20,
                                    N_("kernels compiled for the CPU")};
constexpr CachePart kCacheParts[] = {kBuildCache, kKernelCache};

}  // namespace lockstep
