#include "device/memory/memory.h"

#include <gmock/gmock.h>

#include <cstring>
#include <random>

namespace lockstep::device {
namespace {

using testing::HasSubstr;

Range allocate(Memory& memory, uint64_t bytes, Allocation::Kind kind = Allocation::Kind::Device) {
  return memory.allocate({.kind = kind, .range = {0, bytes}}).range;
}

TEST(RangeAllocator, FreedRangesJoinIntoTheWhole) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  RangeAllocator allocator;
  allocator.give({1000, 5000});
  std::vector<Range> taken;
  for (uint64_t bytes = 1; const auto begin = allocator.take(bytes); bytes = 1 + random() % 40)
    taken.push_back({*begin, bytes});
  std::ranges::shuffle(taken, random);
  for (const Range range : taken) allocator.give(range);
  EXPECT_EQ(allocator.take(5000), 1000);
  EXPECT_EQ(allocator.take(1), std::nullopt);
}

TEST(Memory, RandomAllocationsAreAlignedAndKeepTheirContents) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  Memory memory(256 * kMiB);
  std::vector<std::pair<Range, std::byte>> live;
  for (int step = 0; step < 1000; ++step) {
    if (live.size() > 20 || (!live.empty() && random() % 3 == 0)) {
      std::swap(live[random() % live.size()], live.back());
      const auto [range, mark] = live.back();
      const std::byte* storage = memory.storageOf(range.begin);
      ASSERT_EQ(std::count(storage, storage + range.bytes, mark), range.bytes);
      memory.free(range.begin);
      live.pop_back();
    }
    const Range range =
        allocate(memory, 1 + random() % (1 << random() % 22),
                 step % 5 == 0 ? Allocation::Kind::Managed : Allocation::Kind::Device);
    ASSERT_EQ(range.begin % 512, 0);
    ASSERT_EQ(memory.find(range.end() - 1)->range.begin, range.begin);
    std::memset(memory.storageOf(range.begin), step, range.bytes);
    live.emplace_back(range, static_cast<std::byte>(step));
  }
}

TEST(Memory, NeighboursStartAtDifferentOffsetsInAPage) {
  Memory memory(kGiB);
  for (const uint64_t bytes : {64 * kKiB, 4 * kMiB}) {
    std::set<uint64_t> offsets;
    for (int i = 0; i < 8; ++i) offsets.insert(allocate(memory, bytes).begin % 4096);
    EXPECT_EQ(offsets.size(), 8) << bytes;
  }
}

TEST(Memory, ZeroedMemoryIsZeroWhenItIsReused) {
  Memory memory(kGiB);
  for (const uint64_t bytes : {kKiB, 4 * kMiB}) {
    const Range used = allocate(memory, bytes);
    std::memset(memory.storageOf(used.begin), 1, bytes);
    memory.free(used.begin);
    const std::byte* fresh =
        memory.storageOf(memory.allocate({.range = {0, bytes}}, true).range.begin);
    EXPECT_EQ(std::count(fresh, fresh + bytes, std::byte{0}), bytes);
  }
}

TEST(Memory, ItKnowsWhenAnIndexCouldWrapAround) {
  Memory memory(kGiB);
  EXPECT_FALSE(memory.hasHugeAllocations());
  const Range huge = allocate(memory, 2 * kGiB);
  EXPECT_TRUE(memory.hasHugeAllocations());
  memory.free(huge.begin);
  EXPECT_FALSE(memory.hasHugeAllocations());
}

TEST(Memory, AStrayAddressIsPlacedByItsNeighbours) {
  Memory memory(kGiB);
  const Range first = allocate(memory, 3'000'000), second = allocate(memory, 2'000'000);
  EXPECT_EQ(memory.describe(first.end() + 8),
            "8 bytes past the end of an allocation of 3000000 bytes");
  EXPECT_EQ(memory.describe(second.begin - 4), "4 bytes before an allocation of 2000000 bytes");
  memory.free(first.begin);
  EXPECT_THAT(memory.describe(first.begin), HasSubstr("has been freed"));
}

}  // namespace
}  // namespace lockstep::device
