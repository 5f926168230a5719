// The seeds include an input for each fault that a fuzzer has found.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "targets.h"

namespace lockstep::fuzz {
namespace {

TEST(Seeds, KeepThePropertiesOfTheirTargets) {
  for (const auto& [name, target] : allTargets()) {
    for (const auto& file : std::filesystem::directory_iterator(SEEDS + name)) {
      std::ostringstream bytes;
      bytes << std::ifstream(file.path(), std::ios::binary).rdbuf();
      EXPECT_NO_THROW(target(bytes.view())) << file;
    }
  }
}

}  // namespace
}  // namespace lockstep::fuzz
