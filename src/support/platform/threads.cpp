#include "support/platform/threads.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <sys/resource.h>
#include <filesystem>

namespace lockstep {

bool isMainThread() { return syscall(SYS_gettid) == getpid(); }

size_t threadsOfProcess() {
  std::error_code error;
  return std::distance(std::filesystem::directory_iterator("/proc/self/task", error), {});
}

uint64_t sleepsOfThisThread() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

void nameThisThread(const char* name) { pthread_setname_np(pthread_self(), name); }

size_t stackBytesOfThisThread() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return 0;
  size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

uint64_t topOfMainStack() { return getauxval(AT_RANDOM); }

void sleepOn(std::atomic<uint32_t>& word, uint32_t seen,
             std::optional<std::chrono::microseconds> limit) {
  const int64_t micros = limit ? limit->count() : 0;
  const timespec timeout = {micros / 1'000'000, micros % 1'000'000 * 1000};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, seen, limit ? &timeout : nullptr);
}

void wakeFrom(std::atomic<uint32_t>& word, int threads) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, threads);
}

}  // namespace lockstep
