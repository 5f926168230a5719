#include "support/platform/clocks.h"

#include <dlfcn.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

#include "support/platform/imports.h"

namespace lockstep {
namespace {

using std::chrono::nanoseconds;

constexpr int64_t kBillion = 1'000'000'000;

std::atomic<ClockView> theView;

nanoseconds sumOf(const timespec& time) {
  return nanoseconds(time.tv_sec * kBillion + time.tv_nsec);
}

int viewClock(clockid_t clock, timespec* time) {
  // A coarse clock less an exact lag could go back.
  if (clock == CLOCK_REALTIME_COARSE) clock = CLOCK_REALTIME;
  if (clock == CLOCK_MONOTONIC_COARSE) clock = CLOCK_MONOTONIC;
  if (clock_gettime(clock, time) != 0) return -1;
  const int before = errno;
  const int64_t seen = theView.load()(clock, sumOf(*time)).count();
  errno = before;
  *time = {seen / kBillion, seen % kBillion};
  return 0;
}

nanoseconds seenOn(clockid_t clock) {
  timespec time{};
  viewClock(clock, &time);
  return sumOf(time);
}

int viewTimeOfDay(timeval* time, struct timezone* zone) {
  if (gettimeofday(time, zone) != 0) return -1;
  const int64_t microseconds = seenOn(CLOCK_REALTIME).count() / 1000;
  if (time != nullptr) *time = {microseconds / 1'000'000, microseconds % 1'000'000};
  return 0;
}

time_t viewTime(time_t* result) {
  const time_t seconds = seenOn(CLOCK_REALTIME).count() / kBillion;
  return result != nullptr ? *result = seconds : seconds;
}

int viewTimespec(timespec* time, int base) {
  return base == TIME_UTC && viewClock(CLOCK_REALTIME, time) == 0 ? base : 0;
}

clock_t viewProcessorTime() {
  return seenOn(CLOCK_PROCESS_CPUTIME_ID).count() / (kBillion / CLOCKS_PER_SEC);
}

/// The kernel knows only the real clocks. All that show the time of day lag alike.
const timespec* realDeadline(const timespec* seen, timespec& storage) {
  if (seen == nullptr || seen->tv_nsec < 0 || seen->tv_nsec >= kBillion || seen->tv_sec < 0 ||
      seen->tv_sec > INT64_MAX / kBillion / 2) {
    return seen;
  }
  const nanoseconds now = seenOn(CLOCK_MONOTONIC), lag = readClock(CLOCK_MONOTONIC) - now;
  const int64_t real = std::max<int64_t>((sumOf(*seen) + lag).count(), 0);
  return &(storage = {real / kBillion, real % kBillion});
}

int sleepByView(clockid_t clock, int flags, const timespec* time, timespec* left) {
  timespec storage;
  if ((flags & TIMER_ABSTIME) != 0) time = realDeadline(time, storage);
  return clock_nanosleep(clock, flags, time, left);
}

/// The C++ library waits for a future in this way.
long callByView(long number, long a, long b, long c, const timespec* time, long e, long f) {
  timespec storage;
  if (number == SYS_futex && (b & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET)
    time = realDeadline(time, storage);
  return syscall(number, a, b, c, time, e, f);
}

/// For a function whose last argument is a deadline. The glibc that we build with lacks some.
template <class... Leading>
struct Wait {
  template <class Unique = decltype([] {})>
  static Import named(const char* name) {
    static const auto real =
        reinterpret_cast<int (*)(Leading..., const timespec*)>(dlsym(RTLD_DEFAULT, name));
    const auto byView = [](Leading... arguments, const timespec* deadline) {
      timespec storage;
      return real(arguments..., realDeadline(deadline, storage));
    };
    return {name, reinterpret_cast<void*>(+byView)};
  }
};

}  // namespace

nanoseconds readClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return sumOf(time);
}

void redirectClocks(ClockView view, const std::vector<const void*>& spared) {
  static const Import imports[] = {
      {"clock_gettime", reinterpret_cast<void*>(viewClock)},
      {"gettimeofday", reinterpret_cast<void*>(viewTimeOfDay)},
      {"time", reinterpret_cast<void*>(viewTime)},
      {"timespec_get", reinterpret_cast<void*>(viewTimespec)},
      {"clock", reinterpret_cast<void*>(viewProcessorTime)},
      {"clock_nanosleep", reinterpret_cast<void*>(sleepByView)},
      {"syscall", reinterpret_cast<void*>(callByView)},
      Wait<void*>::named("sem_timedwait"),
      Wait<void*>::named("pthread_mutex_timedlock"),
      Wait<void*>::named("pthread_rwlock_timedrdlock"),
      Wait<void*>::named("pthread_rwlock_timedwrlock"),
      Wait<void*, void*>::named("pthread_cond_timedwait"),
      Wait<void*, clockid_t>::named("sem_clockwait"),
      Wait<void*, clockid_t>::named("pthread_mutex_clocklock"),
      Wait<void*, clockid_t>::named("pthread_rwlock_clockrdlock"),
      Wait<void*, clockid_t>::named("pthread_rwlock_clockwrlock"),
      Wait<void*, void*, clockid_t>::named("pthread_cond_clockwait"),
  };
  theView = view;
  replaceImports(imports, spared);
}

}  // namespace lockstep
