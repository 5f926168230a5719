#include "compiler/build/build_cache.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "support/files.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

TEST(BuildCache, KeepsEachTextOnceUnderItsName) {
  const TemporaryFolder folder;
  setenv("LOCKSTEP_CACHE", folder.path().c_str(), true);
  const auto cache = BuildCache::open();
  if (!cache) FAIL() << "no cache in " << folder.path();

  const fs::path first = cache->keepText("a.cu", "one"), second = cache->keepText("a.cu", "three");
  EXPECT_EQ(cache->keepText("a.cu", "one"), first);
  EXPECT_EQ(second.filename(), "a.cu");
  EXPECT_EQ(readFile(first) + readFile(second), "onethree");
  EXPECT_EQ(bytesOfEntry(cache->folder()), 8);
}

}  // namespace
}  // namespace lockstep::compiler
