#include "device/streams/sync.h"
#include <csignal>
#include <thread>
#include <vector>
#include "support/platform/clocks.h"
#include "support/platform/processor.h"
#include "support/platform/threads.h"

namespace lockstep::device {
namespace {

constexpr auto kSpinTime = std::chrono::microseconds(100);
constexpr int kLooksPerClockReading = 32;
constexpr int kLockAttempts = 200;

std::mutex clocksMutex;
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it must outlive all destructors.
std::vector<clockid_t>& clocksOfThreads = *new std::vector<clockid_t>;

}  // namespace

Clock::duration timeOfOwnThreads() {
  const std::lock_guard lock(clocksMutex);
  Clock::duration sum{};
  for (const clockid_t clock : clocksOfThreads) sum += readClock(clock);
  return sum;
}

bool startThread(std::function<void()> body) {
  // A new thread inherits the mask.
  sigset_t blocked, previous;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGPROF})
    sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  bool started = true;
  try {
    std::thread([body = std::move(body)] {
      nameThisThread("lockstep");
      if (clockid_t clock = 0; pthread_getcpuclockid(pthread_self(), &clock) == 0) {
        const std::lock_guard lock(clocksMutex);
        clocksOfThreads.push_back(clock);
      }
      body();
    }).detach();
  } catch (const std::system_error&) {
    started = false;
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return started;
}

bool Mutex::tryLockBriefly() {
  for (int attempt = 0; attempt < kLockAttempts; ++attempt) {
    if (mutex_.try_lock()) return true;
    for (int pause = 0; pause < 4; ++pause) relax();
  }
  return false;
}

void Signal::notify(int threads) {
  if (waiters() == 0) return;
  epoch_.fetch_add(1, std::memory_order_relaxed);
  if (sleepers_ > 0 && threads > spinners_) wakeFrom(epoch_, threads - spinners_);
}

bool Signal::spin(Mutex& mutex) {
  const uint32_t seen = epoch_.load(std::memory_order_relaxed);
  const auto quiet = [&] { return epoch_.load(std::memory_order_relaxed) == seen; };
  ++spinners_;
  {
    const Unlocked unlocked(mutex);
    const auto deadline = Clock::now() + kSpinTime;
    for (int looks = 1; quiet(); ++looks) {
      relax();
      if (looks % kLooksPerClockReading == 0 && Clock::now() > deadline) break;
    }
  }
  --spinners_;
  return !quiet();
}

void Signal::sleep(Mutex& mutex, std::optional<std::chrono::microseconds> limit) {
  const uint32_t seen = epoch_.load(std::memory_order_relaxed);
  ++sleepers_;
  {
    const Unlocked unlocked(mutex);
    sleepOn(epoch_, seen, limit);
  }
  --sleepers_;
}

}  // namespace lockstep::device
