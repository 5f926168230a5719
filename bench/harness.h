// Timing and reporting for a suite, which nvcc or Lockstep builds for CUDA, and g++ for OpenCL.
//   usage: SUITE [multiplier [kernel]]
// The multiplier (0 < m <= 64) scales the work of every kernel. BENCH_REPS replaces the 7 timed
// runs. Prints "name milliseconds ok|WRONG" for each kernel, and exits with 1 if any is WRONG.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <vector>

#ifdef __CUDACC__
#include "cuda_device.h"
#else
#include "opencl_device.h"
#endif

static double mult = 1.0;
static int reps = 7;
static unsigned seed;

static unsigned rnd() { return (seed = seed * 1664525u + 1013904223u) >> 8; }

static std::vector<float> randoms(size_t n, float lo, float hi) {
  std::vector<float> v(n);
  for (float& x : v) x = lo + (hi - lo) * (rnd() / 16777216.0f);
  return v;
}

// The size, a multiple of `unit`, at which work that grows as size^power is `mult` times larger.
static int scaled(int base, int power, int unit) {
  return std::max(1, (int)std::lround(base * std::pow(mult, 1.0 / power) / unit)) * unit;
}

// False for NaN, so an output that is still poisoned fails.
static bool within(double got, double want, double tol) { return std::fabs(got - want) <= tol; }

// One warm-up, then the median of `reps` runs. reset() poisons the output after the warm-up
// (before every run if the kernel accumulates), so what is verified comes from a timed run.
template <class Reset, class Launch>
static double timed(Reset reset, Launch launch, bool accumulates = false) {
  std::vector<double> ms;
  for (int i = -1; i < reps; i++) {
    if (i <= 0 || accumulates) reset();
    finish();
    auto t0 = std::chrono::steady_clock::now();
    launch();
    finish();
    auto t1 = std::chrono::steady_clock::now();
    if (i >= 0) ms.push_back(std::chrono::duration<double, std::milli>(t1 - t0).count());
  }
  std::sort(ms.begin(), ms.end());
  return ms[ms.size() / 2];
}

struct Benchmark {
  const char* name;
  bool (*run)(double& ms);
};

static int run_all(const std::vector<Benchmark>& all, int count, char** args) {
  open_device();
  if (count > 0) mult = atof(args[0]);
  if (const char* s = getenv("BENCH_REPS")) reps = atoi(s);
  if (!(mult > 0 && mult <= 64) || reps < 1) {
    fprintf(stderr, "need 0 < multiplier <= 64 (indices are int) and BENCH_REPS >= 1\n");
    return 2;
  }
  int ran = 0, wrong = 0;
  for (auto& k : all) {
    if (count > 1 && strcmp(args[1], k.name)) continue;
    seed = 12345;
    double ms = 0;
    bool ok = k.run(ms);
    printf("%s %.4f %s\n", k.name, ms, ok ? "ok" : "WRONG");
    fflush(stdout);
    ran++;
    wrong += !ok;
  }
  if (!ran) fprintf(stderr, "no kernel named %s\n", args[1]);
  return !ran ? 2 : wrong ? 1 : 0;
}
