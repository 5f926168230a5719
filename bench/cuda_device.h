// What a suite's host side needs of CUDA. opencl_device.h offers the same.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#define LAUNCH(kernel, grid, block, ...) kernel<<<grid, block>>>(__VA_ARGS__)

#define CHECK(call)                                                      \
  do {                                                                   \
    cudaError_t e = (call);                                              \
    if (e != cudaSuccess) {                                              \
      fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(e)); \
      exit(2);                                                           \
    }                                                                    \
  } while (0)

template <class T>
struct Dev {
  T* p;
  size_t n;
  explicit Dev(size_t count) : n(count) { CHECK(cudaMalloc((void**)&p, n * sizeof(T))); }
  explicit Dev(const std::vector<T>& h) : Dev(h.size()) { set(h); }
  Dev(const Dev&) = delete;
  ~Dev() { CHECK(cudaFree(p)); }
  template <class U>
  U* as() const {
    return reinterpret_cast<U*>(p);
  }
  void fill(int byte) { CHECK(cudaMemset(p, byte, n * sizeof(T))); }
  void set(const std::vector<T>& h) {
    CHECK(cudaMemcpy(p, h.data(), n * sizeof(T), cudaMemcpyHostToDevice));
  }
  std::vector<T> get() const {
    std::vector<T> h(n);
    CHECK(cudaMemcpy(h.data(), p, n * sizeof(T), cudaMemcpyDeviceToHost));
    return h;
  }
};

static void finish() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

static void open_device() {}
