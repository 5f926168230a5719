#include <gtest/gtest.h>

#include <random>

#include "gpus/model.h"
#include "tools/profile/limits.h"
#include "tools/profile/simulation/engine.h"
#include "tools/profile/timing/l2_cache.h"

namespace lockstep::profile {
namespace {

TEST(Engine, NeverDoesMoreThanItsWorkNorIdlesWithWorkWaiting) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  for (int round = 0; round < 200; ++round) {
    Engine engine;
    double work = 0;
    Time end{}, lengths{};
    for (int job = 0; job < 20; ++job) {
      const Time length(100 + random() % 10000);
      const double share = (1 + random() % 8) / 8.0;
      const Span span = engine.book(Time(), length, share);
      ASSERT_GE(span.end - span.start, length - Time(1));
      work += share * length.count();
      lengths += length;
      end = std::max(end, span.end);
    }
    EXPECT_GE(end.count(), work - 100);
    EXPECT_LE(end, lengths + Time(100));
  }
}

TEST(Engine, FillsAGapBeforeLaterWork) {
  Engine engine;
  engine.book(Time(1000), Time(1000), 1);
  EXPECT_EQ(engine.book(Time(0), Time(500), 1).end, Time(500));
  EXPECT_EQ(engine.book(Time(0), Time(800), 1).end, Time(2300));
}

TEST(Limits, TakeLongerThanEachAndLessThanAll) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  for (int round = 0; round < 1000; ++round) {
    Limits limits;
    double sum = 0;
    for (double& time : limits.microseconds) sum += time = random() % 3 == 0 ? random() % 1000 : 0;
    EXPECT_GE(limits.total(), limits[limits.binding()] * (1 - 1e-9));
    EXPECT_LE(limits.total(), sum * (1 + 1e-9));
  }
}

TEST(L2Cache, KeepsWhatFitsAndLosesWhatDoesNot) {
  const gpus::Timing timing = gpus::kH100.timing();
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  for (int round = 0; round < 50; ++round) {
    const bool fits = round % 2 == 0;
    const double bytes = timing.keptBytes * (fits ? 0.1 : 1.2) * (1 + random() % 8);
    const auto readAll = [&](L2Cache& cache) {
      Touch touch = {{uint64_t{1} << 40, static_cast<uint64_t>(bytes)}, bytes / 128, bytes};
      return cache.serve({&touch, 1}) * timing.memoryBytes / bytes;
    };
    L2Cache cache(timing);
    EXPECT_NEAR(readAll(cache), 1, 0.01);
    EXPECT_NEAR(readAll(cache), fits ? 0 : 1, 0.01);
  }
}

}  // namespace
}  // namespace lockstep::profile
