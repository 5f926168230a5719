#include "device/streams/scheduler.h"
#include "support/platform/threads.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <thread>

namespace lockstep::device {
namespace {

constexpr auto kStandInPeriod = std::chrono::microseconds(500);
constexpr int kQuietPeriodsBeforeDormant = 3;
constexpr size_t kStackForKernels = kMiB;

thread_local bool inHostFunction = false;
thread_local uint32_t runningTasks = 0;  ///< A kernel's launch runs another within it.

Clock::duration timeLeftOut;
std::optional<Clock::time_point> clockStoppedAt;

bool hasStackForKernels() {
  // The main thread's stack grows as needed.
  thread_local const bool enough = isMainThread() || stackBytesOfThisThread() >= kStackForKernels;
  return enough;
}

}  // namespace

Scheduler::Scheduler(uint32_t seats, bool takeTurns) : seats_(seats), takeTurns_(takeTurns) {
  for (uint32_t i = 0; i < seats; ++i) seats_[i].index = i;
}

bool Scheduler::isInHostFunction() { return inHostFunction; }

void Scheduler::order(const TaskPtr& earlier, const TaskPtr& task) {
  if (!isPending(earlier)) return;
  earlier->dependents_.push_back(task);
  ++task->blockers_;
}

void Scheduler::submit(TaskPtr task, const void* queue) {
  task->queue_ = queue;
  if (task->blockers_ > 0) return;
  const size_t readyBefore = ready_.size();
  start(std::move(task));
  if (ready_.size() > readyBefore) offerWork();
}

/// Takes an unblocked task as far as it goes without running: a task with no work left is done,
/// which may unblock others.
void Scheduler::start(TaskPtr first) {
  starting_.push_back(std::move(first));
  while (!starting_.empty()) {
    const TaskPtr task = std::move(starting_.back());
    starting_.pop_back();
    if (task->unclaimed() > 0 && task->callsHost()) {
      callHost(task);
    } else if (task->unclaimed() > 0) {
      ready_.push_back(task);
    } else if (TaskPtr sequel = task->nextSequel()) {
      sequel->queue_ = task->queue_;
      order(sequel, task);
      starting_.push_back(std::move(sequel));
    } else {
      task->conclude();
      task->done_.store(true, std::memory_order_release);
      if (task->awaited_) {
        seatedHostNeeded_.notifyAll();
        otherHostsNeeded_.notifyAll();
      }
      for (TaskPtr& dependent : std::exchange(task->dependents_, {})) {
        if (--dependent->blockers_ == 0) starting_.push_back(std::move(dependent));
      }
    }
  }
  updateClock();
}

void Scheduler::callHost(TaskPtr task) {
  hostFunctions_.push_back(std::move(task));
  if (!hasHostFunctionThread_) hasHostFunctionThread_ = spawn([this] { serveHostFunctions(); });
  hostFunctionReady_.notifyAll();
}

Scheduler::Compiling::Compiling(Scheduler& scheduler) : scheduler_(scheduler) {
  count(1);
  scheduler_.mutex_.unlock();
}

Scheduler::Compiling::~Compiling() {
  scheduler_.mutex_.lock();
  count(-1);
}

void Scheduler::Compiling::count(int change) {
  scheduler_.compilers_ += change;
  scheduler_.compilersInTasks_ += change * runningTasks;
  scheduler_.updateClock();
}

void Scheduler::updateClock() const {
  const bool stands =
      compilers_ > 0 && ready_.size() <= compilersInTasks_ && hostFunctions_.empty();
  if (stands && !clockStoppedAt) clockStoppedAt = Clock::now();
  if (!stands && clockStoppedAt) timeLeftOut += Clock::now() - *std::exchange(clockStoppedAt, {});
}

Clock::time_point Scheduler::deviceTime() {
  return clockStoppedAt.value_or(Clock::now()) - timeLeftOut;
}

/// Whoever comes offers again if there is more, so the threads wake as a tree.
void Scheduler::offerWork() {
  ++offers_;
  if (workOffered_.waiters() == 0 && workers_ + 1 < seats_.size()) {
    Seat& seat = seats_[workers_];
    if (spawn([this, &seat] { serveAsWorker(seat); })) ++workers_;
  }
  workOffered_.notify(ready_.size() > 1 || ready_.front()->unclaimed() > 2 ? 2 : 1);
  seatedHostNeeded_.notifyAll();
  if (!hasStandIn_) hasStandIn_ = spawn([this] { serveAsStandIn(); });
  if (!hostSeatTaken_ && std::exchange(standInIsDormant_, false)) standInNeeded_.notifyAll();
}

TaskPtr Scheduler::pick(const void* queue, bool onlyThatQueue) const {
  if (isStopped()) return nullptr;
  const TaskPtr* first = nullptr;
  const bool isTaken =
      takeTurns_ && !onlyThatQueue &&
      std::ranges::any_of(ready_, [](const TaskPtr& task) { return task->runners_ > 0; });
  for (const TaskPtr& task : ready_) {
    if (isTaken && task->runners_ == 0) continue;
    // One without runners or pieces has been cancelled, and needs a thread to notice.
    if (task->runners_ > 0 && (task->isSerial() || task->unclaimed() == 0)) continue;
    if (task->queue_ == queue && (onlyThatQueue || !task->hasYielded_)) return task;
    if (first == nullptr) first = &task;
  }
  return first != nullptr && !onlyThatQueue ? *first : nullptr;
}

/// Returns false if there is no task.
bool Scheduler::workOn(const TaskPtr& task, Seat& seat) {
  if (!task) return false;
  ++task->runners_;
  if (task->unclaimed() > 1 || ready_.size() > 1) offerWork();
  {
    const Unlocked unlocked(mutex_);
    ++runningTasks;
    task->run(seat);
    --runningTasks;
  }
  --task->runners_;
  const auto place = std::ranges::find(ready_, task);
  if (task->unclaimed() > 0) {
    task->hasYielded_ = true;
    std::rotate(place, place + 1, ready_.end());
    if (isDeadlocked()) task->giveUp();
  } else if (task->runners_ == 0) {
    ready_.erase(place);
    start(task);
  }
  return true;
}

/// Kernels only wait, and so does every thread that could change what they wait for.
bool Scheduler::isDeadlocked() const {
  return waitingHosts_ > 0 && hostFunctions_.empty() &&
         std::ranges::all_of(ready_, &Task::isStuck) &&
         threadsOfProcess() == threads_ + waitingHosts_;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the caller's may change during the wait.
void Scheduler::wait(TaskPtr task) {
  if (!isPending(task)) return;
  task->awaited_ = true;
  const bool willing = hasStackForKernels();
  ++waitingHosts_;
  willingHosts_ += willing;
  while (!task->isDone()) {
    if (willing && !hostSeatTaken_) {
      helpUntilDone(*task);
    } else {
      otherHostsNeeded_.sleep(mutex_);
    }
  }
  willingHosts_ -= willing;
  --waitingHosts_;
}

bool Scheduler::watch(const TaskPtr& task, Clock::duration patience) {
  if (!isPending(task)) return true;
  task->awaited_ = true;
  const Clock::time_point deadline = Clock::now() + patience;
  while (!task->isDone() && Clock::now() < deadline)
    otherHostsNeeded_.sleep(mutex_, std::chrono::milliseconds(10));
  return task->isDone();
}

void Scheduler::helpUntilDone(const Task& goal) {
  Seat& seat = seats_.back();
  hostSeatTaken_ = true;
  seat.goal = &goal;
  while (!goal.isDone()) {
    if (!workOn(pick(goal.queue_), seat)) seatedHostNeeded_.spinThenSleep(mutex_);
  }
  seat.goal = nullptr;
  ++hostVisits_;
  leaveHostSeat();
}

void Scheduler::leaveHostSeat() {
  hostSeatTaken_ = false;
  otherHostsNeeded_.notifyAll();
  if (!ready_.empty()) offerWork();
}

void Scheduler::runNested(const TaskPtr& task, Seat& seat) {
  task->queue_ = task.get();
  start(task);
  while (!task->isDone()) {
    if (workOn(pick(task.get(), true), seat)) continue;
    const Unlocked unlocked(mutex_);
    sched_yield();
  }
}

bool Scheduler::spawn(std::function<void()> body) {
  // If it fails, the threads that exist, the waiting ones included, do the work.
  const bool started = startThread([this, body = std::move(body)] {
    const std::lock_guard lock(mutex_);
    body();
  });
  threads_ += started;
  return started;
}

void Scheduler::reportProgress() {
  spawn([this] { serveAsReporter(); });
}

void Scheduler::serveAsReporter() {
  constexpr uint32_t kFirstReport = 4;
  for (;;) {
    {
      const Unlocked unlocked(mutex_);
      std::this_thread::sleep_for(std::chrono::seconds(1));
    }
    for (const TaskPtr& task : ready_) {
      if (isStopped() || task->runners_ == 0) continue;
      const uint32_t seconds = task->secondsSeen_++;
      if (seconds >= kFirstReport && std::has_single_bit(seconds)) task->reportProgress(seconds);
    }
  }
}

void Scheduler::serveAsWorker(Seat& seat) {
  for (;;) {
    if (!workOn(pick(nullptr), seat)) workOffered_.spinThenSleep(mutex_);
  }
}

void Scheduler::serveAsStandIn() {
  for (int quietPeriods = 0;;) {
    if (quietPeriods == kQuietPeriodsBeforeDormant) {
      for (standInIsDormant_ = true; standInIsDormant_;) standInNeeded_.sleep(mutex_);
    }
    const uint64_t offers = offers_, visits = hostVisits_;
    standInNeeded_.sleep(mutex_, kStandInPeriod);
    const bool wanted = !hostSeatTaken_ && pick(nullptr);
    quietPeriods = wanted || offers != offers_ ? 0 : quietPeriods % kQuietPeriodsBeforeDormant + 1;
    if (!wanted || visits != hostVisits_ || willingHosts_ > 0) continue;
    hostSeatTaken_ = true;
    while (willingHosts_ == 0) {
      if (!workOn(pick(nullptr), seats_.back()) && !seatedHostNeeded_.spin(mutex_)) break;
    }
    leaveHostSeat();
  }
}

void Scheduler::serveHostFunctions() {
  inHostFunction = true;
  for (Seat none;;) {
    while (hostFunctions_.empty() || isStopped()) hostFunctionReady_.sleep(mutex_);
    const TaskPtr task = hostFunctions_.front();
    {
      const Unlocked unlocked(mutex_);
      task->run(none);
    }
    hostFunctions_.pop_front();
    start(task);
    if (!ready_.empty()) offerWork();
  }
}

}  // namespace lockstep::device
