// Waiting that spins before it sleeps. Waking a thread takes longer than a small kernel runs.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>

namespace lockstep::device {

using Clock = std::chrono::steady_clock;

/// Starts a thread that the program's signals do not go to. Returns false if there is none to have.
bool startThread(std::function<void()> body);

/// The processor time of those threads so far.
Clock::duration timeOfOwnThreads();

class Mutex {
 public:
  void lock() {
    if (!tryLockBriefly()) mutex_.lock();
  }
  bool tryLockBriefly();
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

/// Lets go of a locked mutex for a scope.
class Unlocked {
 public:
  explicit Unlocked(Mutex& mutex) : mutex_(mutex) { mutex_.unlock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { mutex_.lock(); }

 private:
  Mutex& mutex_;
};

/// A condition variable. Call each function with the mutex locked; a wait may end without cause.
class Signal {
 public:
  void notify(int threads);
  void notifyAll() { notify(INT32_MAX); }

  /// Waits briefly without sleeping, and says whether it was notified.
  bool spin(Mutex& mutex);
  void sleep(Mutex& mutex, std::optional<std::chrono::microseconds> limit = std::nullopt);
  void spinThenSleep(Mutex& mutex) {
    if (!spin(mutex)) sleep(mutex);
  }

  int waiters() const { return spinners_ + sleepers_; }

 private:
  alignas(64) std::atomic<uint32_t> epoch_ = 0;
  alignas(64) int spinners_ = 0;
  int sleepers_ = 0;
};

}  // namespace lockstep::device
