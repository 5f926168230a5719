#include "tools/profile/simulation/host_clock.h"

#include "device/streams/sync.h"
#include "support/platform/threads.h"

namespace lockstep::profile {
namespace {

constexpr Time kShortGap = std::chrono::microseconds(50);

struct Thread {
  int depth = 0;  ///< Of calls.
  Time usedAtStop{}, usedAtStart{};
  uint64_t sleepsAtStart = 0, lastStop = 0;
  /// Of its processor time. A thread that waits for a GPU spins, so the wait counts.
  Time shift{};
  /// A thread that reads the clock while another holds it still must yet see time pass.
  Time ahead{}, lastReading{};
  uint64_t stopOfLastReading = 0;
};

thread_local Thread thisThread;

}  // namespace

void HostClock::stop() {
  const Time real = readClock(CLOCK_MONOTONIC);
  if (thisThread.depth++ > 0) return;
  thisThread.usedAtStop = readClock(CLOCK_THREAD_CPUTIME_ID);
  const std::lock_guard lock(mutex_);
  if (callers_++ > 0) return;
  const Time gap = std::max(real - startedAt_, readInGap_);
  // The system may have put the thread aside in a gap that was short for the program.
  const bool isShort =
      gap < kShortGap || (thisThread.lastStop == stops_ &&
                          thisThread.usedAtStop - thisThread.usedAtStart < kShortGap &&
                          sleepsOfThisThread() == thisThread.sleepsAtStart);
  thisThread.lastStop = ++stops_;
  isShort ? leftOut_ += readInGap_ : now_ += gap;
  readInGap_ = {};
  spend(unseenTime_());
}

void HostClock::start() {
  if (thisThread.depth > 1) return static_cast<void>(--thisThread.depth);
  const std::lock_guard lock(mutex_);
  thisThread.sleepsAtStart = sleepsOfThisThread();
  thisThread.usedAtStart = readClock(CLOCK_THREAD_CPUTIME_ID);
  const Time used = thisThread.usedAtStart - thisThread.usedAtStop;
  thisThread.shift -= used;
  processShift_ -= used;
  thisThread.depth = 0;
  if (--callers_ == 0) startedAt_ = readClock(CLOCK_MONOTONIC);
}

Time HostClock::now() {
  const std::lock_guard lock(mutex_);
  return now_;
}

void HostClock::spend(Time time) {
  const std::lock_guard lock(mutex_);
  now_ += time;
  processShift_ += time;
  thisThread.shift += time;
}

void HostClock::waitUntil(Time time) {
  const std::lock_guard lock(mutex_);
  spend(std::max(time - now_, Time()));
}

Time HostClock::elapsed() {
  const Time real = readClock(CLOCK_MONOTONIC);
  if (callers_ == 0) {
    readInGap_ = real - startedAt_;
    spend(unseenTime_());
    // Asking may take long, and is no work of the program's.
    if (const Time asking = readClock(CLOCK_MONOTONIC) - real; asking > kShortGap / 10)
      startedAt_ += asking;
  } else if (std::exchange(thisThread.stopOfLastReading, stops_) == stops_) {
    thisThread.ahead += real - thisThread.lastReading;
  }
  thisThread.lastReading = real;
  return now_ + leftOut_ + readInGap_ + thisThread.ahead;
}

Time HostClock::viewOfProcess() {
  // Reading a thread's time brings the process's up to date.
  const Time own = device::timeOfOwnThreads();
  const Time seen = readClock(CLOCK_PROCESS_CPUTIME_ID) - own + processShift_;
  return processSeen_ = std::max(processSeen_, seen);
}

Time HostClock::view(clockid_t clock, Time real) {
  const std::lock_guard lock(mutex_);
  switch (clock) {
    case CLOCK_PROCESS_CPUTIME_ID: return viewOfProcess();
    case CLOCK_THREAD_CPUTIME_ID: return real + thisThread.shift;
    case CLOCK_MONOTONIC: return origin_ + elapsed();
    default: break;
  }
  if (clock < 0) return real;  // Another thread's.
  // Each other clock keeps the distance that it first had.
  const auto distance =
      distances_.try_emplace(clock, readClock(clock) - readClock(CLOCK_MONOTONIC));
  return origin_ + elapsed() + distance.first->second;
}

}  // namespace lockstep::profile
