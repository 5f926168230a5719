// What the recorded programs share: pinned arrays of small numbers, for which arithmetic is exact,
// and a digest of all that they hold.
#pragma once

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <utility>
#include <vector>

#define SHOW(...) printf("%s: %d\n", #__VA_ARGS__, int(__VA_ARGS__))

class Arrays {
 public:
  static constexpr int kCount = 512, kMargin = 64;

  /// Forgets the arrays so far.
  void reset() {
    if (pool_ == nullptr) cudaMallocHost((void**)&pool_, 1 << 20);
    used_ = 0;
    readers_.clear();
  }

  template <class T>
  T* make(int count = kCount) {
    T* data = (T*)take(count * sizeof(T));
    unsigned state = readers_.size() * 7919 + 1;
    for (int i = 0; i < count; ++i) set(data[i], (state = state * 1103515245 + 12345) >> 16);
    readers_.push_back([=](unsigned& digest) {
      for (int i = 0; i < count; ++i) mix(digest, data[i]);
    });
    return data + kMargin;
  }

  void* make(cudaDataType type, int count = kCount) {
    switch (type) {
      case CUDA_R_16F: return make<__half>(count);
      case CUDA_R_16BF: return make<__nv_bfloat16>(count);
      case CUDA_R_8F_E4M3: return make<__nv_fp8_e4m3>(count);
      case CUDA_R_8F_E5M2: return make<__nv_fp8_e5m2>(count);
      case CUDA_R_64F: return make<double>(count);
      case CUDA_C_32F: return make<cuComplex>(count);
      case CUDA_C_64F: return make<cuDoubleComplex>(count);
      case CUDA_R_8I: return make<signed char>(count);
      case CUDA_R_32I: return make<int>(count);
      default: return make<float>(count);
    }
  }

  void* take(size_t bytes) {
    return pool_ + std::exchange(used_, used_ + (bytes + 255) / 256 * 256);
  }

  /// Prints the digest after a success with a defined result, and else the status.
  void show(int status, bool isDefined = true) {
    if (const cudaError_t fault = cudaDeviceSynchronize()) {
      printf("status %d and fault %d\n", status, int(fault));
      exit(1);
    }
    unsigned digest = 0;
    for (const auto& reader : readers_) reader(digest);
    status == 0 && isDefined ? printf("%03x", digest >> 20) : printf("!%d", status);
  }

 private:
  template <class T>
  static void set(T& x, unsigned choice) {
    const float values[] = {1, 2, -1, -2};
    x = T(values[choice % 4]);
  }
  template <class Complex>
  static void setComplex(Complex& z, unsigned choice) {
    const float values[][2] = {{1, 1}, {2, 0}, {-1, 1}, {1, -1}, {-1, 0}};
    z = {values[choice % 5][0], values[choice % 5][1]};
  }
  static void set(cuComplex& z, unsigned choice) { setComplex(z, choice); }
  static void set(cuDoubleComplex& z, unsigned choice) { setComplex(z, choice); }

  template <class T>
  static void mix(unsigned& digest, T x) {
    const double steps = std::floor(double(float(x)) * 16 + 0.3183);
    digest = (digest + (std::fabs(steps) < 1e9 ? unsigned(int(steps)) : 77)) * 2654435761u;
    digest ^= digest >> 15;
  }
  static void mix(unsigned& digest, cuComplex z) { mix(digest, z.x), mix(digest, z.y); }
  static void mix(unsigned& digest, cuDoubleComplex z) { mix(digest, z.x), mix(digest, z.y); }

  char* pool_ = nullptr;
  size_t used_ = 0;
  std::vector<std::function<void(unsigned&)>> readers_;
};
