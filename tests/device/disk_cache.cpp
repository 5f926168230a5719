#include "jit/cache/disk_cache.h"

#include <gmock/gmock.h>

#include <thread>

#include "support/files.h"

namespace lockstep::device {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  static jit::Digest key(int number) { return jit::digestOf(std::to_string(number)); }
  static std::vector<char> object(int number) {
    return std::vector<char>(1000, static_cast<char>(number));
  }
  fs::path entry(int number) const { return folder / jit::hexadecimal(key(number)); }

  TemporaryFolder root;
  fs::path folder = root.path() / "cache/kernels";
  jit::DiskCache cache{folder, 20'000};
};

TEST_F(Cache, AnyDamageIsAMissThatTheNextStoreRepairs) {
  cache.store(key(1), object(1));
  const std::string intact = readFile(entry(1));
  for (size_t place = 0; place < intact.size(); place += 7) {
    std::string flipped = intact;
    flipped[place] ^= 1;
    for (const std::string& damaged : {flipped, intact.substr(0, place), intact + "x"}) {
      writeFile(entry(1), damaged);
      ASSERT_EQ(cache.load(key(1)), std::nullopt) << place;
    }
  }
  cache.store(key(1), object(1));
  EXPECT_EQ(cache.load(key(1)), object(1));
  fs::copy_file(entry(1), entry(2));
  EXPECT_EQ(cache.load(key(2)), std::nullopt);
}

TEST_F(Cache, ItTrustsNothingThatOthersCouldHaveWritten) {
  cache.store(key(1), object(1));
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(entry(1)).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  fs::permissions(entry(1), fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(cache.load(key(1)), std::nullopt);
  fs::permissions(folder, fs::perms::all);
  cache.store(key(2), object(2));
  EXPECT_FALSE(fs::exists(entry(2)));
}

TEST_F(Cache, ItDropsTheOldestEntriesAndWhatAKilledWriterLeft) {
  cache.store(key(0), object(0));
  writeFile(folder / "partial-killed", "lockstep-obj");
  for (const fs::path& old : {folder / "partial-killed", entry(0)}) {
    fs::last_write_time(old, fs::last_write_time(old) - std::chrono::hours(1));
  }
  for (int number = 1; number < 100; ++number) cache.store(key(number), object(number));
  uint64_t bytes = 0;
  for (const auto& file : fs::directory_iterator(folder)) bytes += file.file_size();
  EXPECT_THAT(bytes, testing::AllOf(testing::Gt(15'000), testing::Le(20'000)));
  EXPECT_FALSE(fs::exists(folder / "partial-killed"));
  EXPECT_EQ(cache.load(key(0)), std::nullopt);
}

TEST_F(Cache, AFolderThatCannotBeMadeIsOnlyAMiss) {
  writeFile(root.path() / "cache", "a file in the way");
  cache.store(key(1), object(1));
  EXPECT_EQ(cache.load(key(1)), std::nullopt);
}

TEST_F(Cache, ReadersSeeWholeEntriesWhileOthersWrite) {
  cache.store(key(1), object(1));
  std::vector<std::jthread> users(4);
  for (std::jthread& user : users) {
    user = std::jthread([this] {
      for (int round = 0; round < 100; ++round) {
        cache.store(key(1), object(1));
        EXPECT_EQ(cache.load(key(1)), object(1));
      }
    });
  }
}

}  // namespace
}  // namespace lockstep::device
