#include <gtest/gtest.h>

#include <fstream>
#include <random>
#include <sstream>

#include "profile/model/gpu.h"
#include "profile/model/requests.h"

namespace lockstep::profile {
namespace {

TEST(Requests, CostWhatNsightComputeCounted) {
  std::ifstream file(RECORDED "lanes.txt");
  int cases = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream numbers(line);
    uint32_t loadSectors = 0, storeSectors = 0, loadWavefronts = 0, storeWavefronts = 0;
    uint64_t addresses[32];
    Request request{addresses, 0, 0};
    numbers >> loadSectors >> storeSectors >> loadWavefronts >> storeWavefronts >> request.bytes;
    for (uint32_t lane = 0; lane < 32; ++lane) {
      int64_t offset = 0;
      numbers >> offset;
      addresses[lane] = offset;
      if (offset >= 0) request.lanes |= 1U << lane;
    }
    SCOPED_TRACE(line);
    EXPECT_EQ(globalSectors(request).cost, loadSectors);
    EXPECT_EQ(globalSectors(request).cost, storeSectors);
    EXPECT_EQ(sharedWavefronts(request, true).cost, loadWavefronts);
    EXPECT_EQ(sharedWavefronts(request, false).cost, storeWavefronts);
    ++cases;
  }
  EXPECT_EQ(cases, 222);
}

/// The profiler reuses a price when a request is the one before, moved.
TEST(Requests, KeepTheirPriceWhenMoved) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 2000; ++trial) {
    const uint32_t bytes = 1U << random() % 5, lanes = random() | 1;
    const uint64_t shift = random() % 64 * std::max(bytes, 4U);
    uint64_t first[32], moved[32], movedBySectors[32];
    for (int lane = 0; lane < 32; ++lane) {
      first[lane] = random() % 200 * bytes;
      moved[lane] = first[lane] + shift;
      movedBySectors[lane] = first[lane] + shift * 8;
    }
    const Price shared = sharedWavefronts({first, lanes, bytes}, true);
    const Price global = globalSectors({first, lanes, bytes});
    EXPECT_EQ(sharedWavefronts({moved, lanes, bytes}, true).cost, shared.cost);
    EXPECT_EQ(localSectors({moved, lanes, bytes}).cost, localSectors({first, lanes, bytes}).cost);
    EXPECT_EQ(globalSectors({movedBySectors, lanes, bytes}).cost, global.cost);
    EXPECT_LE(shared.leastCost, shared.cost);
    EXPECT_LE(global.leastCost, global.cost);
  }
}

TEST(Occupancy, NamesItsLimit) {
  const auto expect = [](const char* gpu, Shape shape, uint32_t registers, double percent,
                         const char* limit) {
    const Occupancy occupancy = gpuNamed(gpu).occupancy(shape, registers, 0);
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
