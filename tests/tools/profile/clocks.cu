// What each of a program's clocks shows around work on the device and on the host, in milliseconds.
#include <sys/time.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <ctime>
#include <mutex>
#include <thread>

using namespace std::chrono;

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

template <class Clock>
double read() {
  return duration<double, std::milli>(Clock::now().time_since_epoch()).count();
}

double read(clockid_t clock) {
  timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

const std::pair<const char*, double (*)()> kClocks[] = {
    {"steady", read<steady_clock>},
    {"system", read<system_clock>},
    {"raw", [] { return read(CLOCK_MONOTONIC_RAW); }},
    {"clock", [] { return 1e3 * clock() / CLOCKS_PER_SEC; }},
    {"time", [] { return 1e3 * time(nullptr); }},
    {"gettimeofday", [] {
       timeval time;
       gettimeofday(&time, nullptr);
       return time.tv_sec * 1e3 + time.tv_usec / 1e3;
     }}};

template <class Work>
void show(const char* name, double (*clock)(), Work work) {
  const double start = clock();
  work();
  printf("%s %.3f\n", name, clock() - start);
}

int main() {
  int kilohertz;
  cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0);
  const auto launchAnHour = [=] { spin<<<1, 1>>>(3'600'000LL * kilohertz); };
  for (const auto& [name, clock] : kClocks)
    show(name, clock, [&] { launchAnHour(), cudaDeviceSynchronize(); });

  show("launch", read<steady_clock>, launchAnHour);
  printf("pending %d\n", cudaStreamQuery(0) == cudaErrorNotReady);
  cudaDeviceSynchronize();

  // The clocks are hours ahead by now, so a deadline must be turned back into the system's time.
  show("sleep", read<steady_clock>, [] { usleep(50'000); });
  show("until", read<steady_clock>,
       [] { std::this_thread::sleep_until(system_clock::now() + 50ms); });
  show("condition", read<steady_clock>, [] {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable().wait_for(lock, 50ms, [] { return false; });
  });
}
