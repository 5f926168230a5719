// Cases for the checker's own behaviour in long and large runs.
#include <sys/resource.h>
#include <unistd.h>

#include "cases.h"

constexpr int kLarge = 4 << 20;

/// Two warps read each word and one writes it, which fills all of its shadow.
__global__ void touchAll(int* data) {
  int* own = data + blockIdx.x * blockDim.x;
  const int sum = own[threadIdx.x] + own[threadIdx.x ^ 32];
  __syncthreads();
  own[threadIdx.x] = sum;
}

void touch(int count) {
  int* data = zeros(count);
  touchAll<<<count / 256, 256>>>(data);
  finish(data);
}

double peakBytes() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024.0;
}

CASE(shadow_per_byte) {
  touch(256);
  const double before = peakBytes(), bytes = kLarge * sizeof(int);
  touch(kLarge);
  printf("%f\n", (peakBytes() - before - bytes) / bytes);
}
CASE(large) { touch(4 * kLarge); }
CASE(no_addresses_left) {
  touch(256);
  rlimit limit;
  getrlimit(RLIMIT_AS, &limit);
  FILE* sizes = fopen("/proc/self/statm", "r");
  if (fscanf(sizes, "%lu", &limit.rlim_cur) != 1) abort();
  limit.rlim_cur = limit.rlim_cur * getpagesize() + (256 << 20);
  setrlimit(RLIMIT_AS, &limit);
  zeros(4 * kLarge);
}
CASE(late_launch) {
  usleep(1100 * 1000);
  touch(256);
}
KERNEL(racy, 1, 2) { data[0] = threadIdx.x; }
