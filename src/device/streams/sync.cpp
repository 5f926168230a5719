#include "device/streams/sync.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace lockstep::device {
namespace {

constexpr auto kSpinTime = std::chrono::microseconds(100);
constexpr int kLooksPerClockReading = 32;
constexpr int kLockAttempts = 200;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

}  // namespace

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
  if (sleepers_ > 0 && threads > spinners_) {
    syscall(SYS_futex, &epoch_, FUTEX_WAKE_PRIVATE, threads - spinners_);
  }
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
  const int64_t micros = limit ? limit->count() : 0;
  const timespec timeout = {micros / 1'000'000, micros % 1'000'000 * 1000};
  ++sleepers_;
  {
    const Unlocked unlocked(mutex);
    syscall(SYS_futex, &epoch_, FUTEX_WAIT_PRIVATE, seen, limit ? &timeout : nullptr);
  }
  --sleepers_;
}

}  // namespace lockstep::device
