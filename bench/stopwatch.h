// Times GPU work as a course does: the best of a few runs, after one that warms up.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

/// A simulation gives the same time in each run, so a test asks for one.
inline int timedRuns = 5;

inline double secondsNow() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline void finishWork() {
  cudaDeviceSynchronize();
  if (const cudaError_t error = cudaGetLastError()) {
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    exit(EXIT_FAILURE);
  }
}

template <class Run>
double bestOf(Run run) {
  run();
  double best = run();
  for (int i = 1; i < timedRuns; ++i) best = std::min(best, run());
  return best;
}

/// Between two events. `prepare` comes before each run, and is not timed.
template <class Work, class Prepare = void (*)()>
double secondsOnDevice(Work work, Prepare prepare = [] {}) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  return bestOf([&] {
    prepare();
    cudaEventRecord(start);
    work();
    cudaEventRecord(stop);
    finishWork();
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, stop);
    return milliseconds / 1e3;
  });
}

/// Until the device is idle.
template <class Work, class Prepare = void (*)()>
double secondsOnHost(Work work, Prepare prepare = [] {}) {
  return bestOf([&] {
    prepare();
    finishWork();
    const double start = secondsNow();
    work();
    finishWork();
    return secondsNow() - start;
  });
}
