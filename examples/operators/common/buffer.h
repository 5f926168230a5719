// A vector or matrix that exists on the host and on the device.
#pragma once

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <thread>
#include <vector>

#include "matrix.h"

/// Keeps every index within an int, even one that lies a whole grid past the end.
constexpr int kMostElements = 1 << 30;

[[noreturn]] inline void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::fputc('\n', stderr);
  std::exit(2);
}

inline void check(cudaError_t status) {
  if (status != cudaSuccess) fail("CUDA error: %s", cudaGetErrorString(status));
}

inline cudaDeviceProp deviceProperties() {
  cudaDeviceProp properties;
  check(cudaGetDeviceProperties(&properties, 0));
  return properties;
}

/// Calls work(i) for each i below count, on all the host's cores.
inline void parallelFor(int count, const std::function<void(int)>& work) {
  const long long cores = std::max(1u, std::thread::hardware_concurrency());
  std::vector<std::thread> threads;
  for (long long core = 0; core < cores; ++core) {
    threads.emplace_back([=, &work] {
      for (int i = count * core / cores; i < count * (core + 1) / cores; ++i) work(i);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

/// 32 well-mixed bits that depend only on the arguments.
inline unsigned randomBits(unsigned seed, unsigned index) {
  unsigned long long bits = (seed + 1ULL) << 32 | index;
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15;
  return bits >> 32;
}

/// From -1 to 1.
inline float randomFloat(unsigned seed, unsigned index) {
  return int(randomBits(seed, index)) / 2147483648.0f;
}

template <class T>
class Buffer {
 public:
  Matrix<T> host, device;

  /// A vector: one row, without padding.
  explicit Buffer(int count) : Buffer(1, count, count) {}
  Buffer(int rows, int cols) : Buffer(rows, cols, ceilDiv(cols, kPerAccess) * kPerAccess) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  ~Buffer() {
    std::free(host.data);
    check(cudaFree(device.data));
  }

  T& operator[](int i) const { return host.data[i]; }
  size_t bytes() const { return sizeof(T) * host.rows * host.pitch; }

  /// Sets each element on the host to value(row, col).
  template <class Value>
  void compute(Value value) const {
    constexpr int kRun = 4096;
    const int runs = ceilDiv(host.cols, kRun);
    parallelFor(host.rows * runs, [&](int run) {
      const int row = run / runs, begin = run % runs * kRun;
      const int end = std::min(begin + kRun, host.cols);
      for (int col = begin; col < end; ++col) host(row, col) = value(row, col);
    });
  }

  /// Sets each element on both sides to value(row, col).
  template <class Value>
  void fill(Value value) const {
    compute(value);
    check(cudaMemcpy(device.data, host.data, bytes(), cudaMemcpyHostToDevice));
  }

  /// `random` is randomBits or randomFloat.
  template <class Random>
  void randomise(Random random, unsigned seed) const {
    fill([&](int row, int col) { return T(random(seed, row * host.cols + col)); });
  }

  void clearOnDevice() const { check(cudaMemsetAsync(device.data, 0, bytes())); }

 private:
  static constexpr int kPerAccess = 16 / sizeof(T);

  Buffer(int rows, int cols, int pitch) : host{nullptr, rows, cols, pitch}, device(host) {
    if (1LL * rows * pitch > kMostElements) {
      fail("%d by %d is too large: a buffer holds at most %d elements", rows, cols, kMostElements);
    }
    check(cudaMalloc(&device.data, bytes()));
    host.data = static_cast<T*>(std::calloc(bytes(), 1));
    if (host.data == nullptr) fail("the host has no room for %zu bytes", bytes());
  }
};
