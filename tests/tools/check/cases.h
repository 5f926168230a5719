// A program of many cases, of which its argument chooses one.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

inline std::map<std::string, void (*)()> cases;

#define CASE(name)                                  \
  void name();                                      \
  const bool has_##name = (cases[#name] = name);    \
  void name()

inline int* zeros(int count) {
  int* data = nullptr;
  cudaMalloc(&data, count * sizeof(int));
  cudaMemset(data, 0, count * sizeof(int));
  return data;
}

/// Reads and frees.
inline void finish(void* data) {
  char first = 0;
  cudaMemcpy(&first, data, 1, cudaMemcpyDeviceToHost);
  cudaFree(data);
}

inline void launch(void (*kernel)(int*), int blocks, int threads, int sharedBytes = 0) {
  int* data = zeros(256);
  kernel<<<blocks, threads, sharedBytes>>>(data);
  finish(data);
}

/// A case that is one kernel, which gets 256 zeros.
#define KERNEL(name, ...)                               \
  __global__ void name##_kernel(int* data);             \
  CASE(name) { launch(name##_kernel, __VA_ARGS__); }    \
  __global__ void name##_kernel(int* data)

inline cudaStream_t newStream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

int main(int count, char** words) {
  for (int i = 1; i < count; ++i) cases.at(words[i])();
}
