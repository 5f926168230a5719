// What the programs here share: device arrays of small numbers, and a way to print them that does
// not depend on the last bits.
#pragma once

#include <cuComplex.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <complex>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define STATUS(...) printf("%s: %d\n", #__VA_ARGS__, int(__VA_ARGS__))
#define MUST(...) must(int(__VA_ARGS__), __LINE__)

using Number = std::complex<double>;

inline void must(int status, int line) {
  if (status != 0) printf("line %d: status %d\n", line, status);
}

inline Number numberOf(double x) { return x; }
inline Number numberOf(float x) { return x; }
inline Number numberOf(int x) { return x; }
inline Number numberOf(int64_t x) { return double(x); }
inline Number numberOf(__half x) { return float(x); }
inline Number numberOf(cuDoubleComplex z) { return {z.x, z.y}; }

template <class T>
class OnDevice {
 public:
  OnDevice(const std::vector<T>& values) : count_(values.size()) {
    cudaMalloc(&data_, count_ * sizeof(T));
    cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice);
  }
  OnDevice(std::initializer_list<T> values) : OnDevice(std::vector<T>(values)) {}
  OnDevice(const OnDevice& other) : OnDevice(other.values()) {}
  ~OnDevice() { cudaFree(data_); }

  operator T*() const { return data_; }

  std::vector<T> values() const {
    std::vector<T> all(count_);
    if (const cudaError_t fault =
            cudaMemcpy(all.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost)) {
      printf("fault %d\n", int(fault));
      exit(1);
    }
    return all;
  }

 private:
  T* data_ = nullptr;
  size_t count_;
};

template <class T>
OnDevice<T> zeros(size_t count) {
  return std::vector<T>(count);
}

/// Multiples of 1/4 from -2 to 2.
template <class T>
std::vector<T> sample(size_t count, unsigned seed) {
  std::vector<T> values(count);
  const auto next = [&] { return int((seed = seed * 1103515245 + 12345) >> 16) % 17 / 4.f - 2; };
  for (T& value : values) {
    if constexpr (std::is_same_v<T, cuDoubleComplex>)
      value = {next(), next()};
    else
      value = T(next());
  }
  return values;
}

/// A long array is printed as a weighted sum. Vectors whose sign is free are printed without it.
template <class T>
void show(const char* name, const OnDevice<T>& array, bool hasSign = true,
          size_t count = SIZE_MAX) {
  std::vector<Number> all;
  for (const T value : array.values()) {
    if (all.size() < count) all.push_back(hasSign ? numberOf(value) : std::abs(numberOf(value)));
  }
  if (all.size() > 12) {
    Number sum;
    for (size_t i = 0; i < all.size(); ++i) sum += all[i] * (i % 7 + 1.) / 4.;
    all = {sum};
  }
  printf("%s:", name);
  for (const Number z : all) {
    // No result lies near the edge between two roundings.
    const auto rounded = [](double x) { return std::floor(x * 100 + 0.3183) / 100; };
    rounded(z.imag()) == 0 ? printf(" %g", rounded(z.real()))
                           : printf(" %g%+gi", rounded(z.real()), rounded(z.imag()));
  }
  printf("\n");
}
