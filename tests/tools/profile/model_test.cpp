#include <gtest/gtest.h>

#include <fstream>
#include <random>
#include <set>
#include <sstream>

#include "tools/profile/model/distinct_lanes.h"
#include "tools/profile/model/gpu.h"
#include "tools/profile/model/requests.h"

namespace lockstep::profile {
namespace {

Price priceAs(Request request, Memory memory, Operation operation = Operation::Load) {
  request.kind.memory = memory;
  request.kind.operation = operation;
  return priceOf(request);
}

TEST(Requests, CostWhatNsightComputeCounted) {
  std::ifstream file(RECORDED "lanes.txt");
  int cases = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream numbers(line);
    uint32_t loadSectors = 0, storeSectors = 0, loadWavefronts = 0, storeWavefronts = 0;
    Request request;
    numbers >> loadSectors >> storeSectors >> loadWavefronts >> storeWavefronts >>
        request.kind.bytes;
    for (uint32_t lane = 0; lane < 32; ++lane) {
      int64_t offset = 0;
      numbers >> offset;
      request.addresses[lane] = offset;
      if (offset >= 0) request.lanes |= 1U << lane;
    }
    SCOPED_TRACE(line);
    EXPECT_EQ(priceAs(request, Memory::Global).cost, loadSectors);
    EXPECT_EQ(priceAs(request, Memory::Global, Operation::Store).cost, storeSectors);
    EXPECT_EQ(priceAs(request, Memory::Shared).cost, loadWavefronts);
    EXPECT_EQ(priceAs(request, Memory::Shared, Operation::Store).cost, storeWavefronts);
    ++cases;
  }
  EXPECT_EQ(cases, 222);
}

/// The profiler reuses a price when a request is an earlier one, moved.
TEST(Requests, KeepTheirPriceWhenMoved) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 5000; ++trial) {
    Request first{{static_cast<Memory>(random() % 4), static_cast<Operation>(random() % 9),
                   static_cast<uint16_t>(1U << random() % 5)},
                  static_cast<uint32_t>(random() | 1)};
    for (uint64_t& address : first.addresses) address = random() % 200 * first.kind.bytes;
    Request moved = first;
    const uint64_t shift = random() * kSectorBytes;
    for (uint64_t& address : moved.addresses) address += shift;
    const Price price = priceOf(first), later = priceOf(moved);
    EXPECT_EQ(std::tie(price.cost, price.leastCost, price.collisions, price.loadCost),
              std::tie(later.cost, later.leastCost, later.collisions, later.loadCost));
    EXPECT_LE(price.leastCost, price.cost);
    EXPECT_GE(price.leastCost, 1);
  }
}

TEST(DistinctLanes, AreThoseThatASetTakes) {
  std::mt19937_64 random(2);  // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 5000; ++trial) {
    const uint32_t lanes = trial % 3 == 0 ? kAllLanes : random() & random() >> trial % 32;
    std::array<uint64_t, 32> keys{};
    std::set<uint64_t> seen;
    uint32_t expected = 0;
    for (uint32_t lane = 0; lane < 32; ++lane) {
      keys[lane] = random() % 40 << trial % 50;
      if ((lanes >> lane & 1) != 0 && seen.insert(keys[lane]).second) expected |= 1U << lane;
    }
    EXPECT_EQ(distinctLanes(lanes, keys), expected);
  }
}

TEST(Occupancy, NamesItsLimit) {
  const auto expect = [](const char* gpu, Shape shape, uint32_t registers, double percent,
                         const char* limit) {
    const Occupancy occupancy = Gpu{gpus::named(gpu)}.occupancy(shape, registers, 0);
    EXPECT_NEAR(occupancy.percent, percent, 0.01) << gpu << ' ' << limit;
    EXPECT_EQ(occupancy.limit, limit);
  };
  expect("h100", {256}, 32, 100, "warps");
  expect("h100", {32}, 16, 50, "blocks");
  expect("h100", {256}, 33, 75, "registers (estimated)");
  expect("h100", {64, 9216}, 32, 68.75, "shared memory");
  expect("a100", {256, 49152}, 32, 37.5, "shared memory");
  expect("t4", {256, 32768}, 32, 50, "shared memory");
  expect("rtx4090", {1024}, 32, 66.67, "warps");
}

}  // namespace
}  // namespace lockstep::profile
