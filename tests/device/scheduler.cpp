#include "device/streams/scheduler.h"

#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "device/streams/pieces.h"

namespace lockstep::device {
namespace {

/// Counts its pieces, and checks the scheduler's promises as it goes.
class Probe : public Task {
 public:
  Probe(uint64_t count, std::span<std::atomic<int>> seatUsers)
      : count(count), pieces_(count, seatUsers.size(), 7), seatUsers_(seatUsers) {}

  uint64_t unclaimed() const override { return pieces_.unclaimed(); }

  void run(Seat& seat) override {
    EXPECT_EQ(seatUsers_[seat.index]++, 0);
    for (const auto& task : earlier) EXPECT_EQ(task->finished, task->count);
    // One run at a time, like a kernel that keeps pausing.
    if (const auto run = pieces_.claim(seat.index)) finished += run->bytes;
    --seatUsers_[seat.index];
  }

  const uint64_t count;
  std::atomic<uint64_t> finished = 0;
  std::vector<const Probe*> earlier;

 private:
  Pieces pieces_;
  std::span<std::atomic<int>> seatUsers_;
};

void submitRandomTasks(Scheduler& scheduler, std::span<std::atomic<int>> seatUsers, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::shared_ptr<Probe>> tasks;
  for (int step = 0; step < 500; ++step) {
    const auto task = std::make_shared<Probe>(random() % 4 == 0 ? 0 : random() % 50, seatUsers);
    const std::lock_guard lock(scheduler.mutex());
    for (size_t edges = tasks.empty() ? 0 : random() % 3; edges > 0; --edges) {
      const auto& earlier = tasks[tasks.size() - 1 - random() % std::min<size_t>(tasks.size(), 5)];
      task->earlier.push_back(earlier.get());
      Scheduler::order(earlier, task);
    }
    scheduler.submit(tasks.emplace_back(task), &tasks);
    if (random() % 10 == 0) scheduler.wait(tasks[random() % tasks.size()]);
  }
  const std::lock_guard lock(scheduler.mutex());
  for (const auto& task : tasks) {
    scheduler.wait(task);
    EXPECT_EQ(task->finished, task->count);
  }
}

TEST(Scheduler, TasksRunOnceInOrderAndNoSeatIsShared) {
  for (const uint32_t seats : {1, 2, 5}) {
    Scheduler& scheduler = *new Scheduler(seats);
    std::vector<std::atomic<int>> seatUsers(seats);
    std::vector<std::jthread> hosts(3);
    for (std::jthread& host : hosts)
      host = std::jthread(submitRandomTasks, std::ref(scheduler), std::span(seatUsers),
                          &host - hosts.data());
  }
}

TEST(Pieces, OneSeatAloneClaimsEachPieceOnceInFewRuns) {
  Pieces pieces(100'003, 3, UINT64_MAX);
  std::vector<int> claims(100'003);
  int runs = 0;
  for (; const auto run = pieces.claim(1); ++runs) {
    for (uint64_t piece = run->begin; piece < run->end(); ++piece) ++claims[piece];
  }
  EXPECT_EQ(std::ranges::count(claims, 1), claims.size());
  EXPECT_LT(runs, 300);
  EXPECT_EQ(pieces.unclaimed(), 0);
}

}  // namespace
}  // namespace lockstep::device
