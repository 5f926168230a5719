#pragma once

#include "harness.h"

// Freivalds' check, C*x against A*(B*x), touches every element; then 4096 are recomputed.
static bool check_gemm(const std::vector<float>& a, const std::vector<float>& b,
                       const std::vector<float>& c, int n) {
  auto x = randoms(n, 1, 2);
  std::vector<double> bx(n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) bx[i] += (double)b[i * n + j] * x[j];
  for (int i = 0; i < n; i++) {
    double got = 0, want = 0;
    for (int j = 0; j < n; j++) got += (double)c[i * n + j] * x[j], want += a[i * n + j] * bx[j];
    if (!within(got, want, 1e-6 * n * std::sqrt(n))) return false;
  }
  for (int s = 0; s < 4096; s++) {
    int i = rnd() % n, j = rnd() % n;
    double want = 0;
    for (int k = 0; k < n; k++) want += (double)a[i * n + k] * b[k * n + j];
    if (!within(c[i * n + j], want, 1e-6 * n)) return false;
  }
  return true;
}
