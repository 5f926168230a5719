// link: -lcuda
// The runtime's variables live as long as the primary context, whoever makes or resets it.
#include <cuda.h>

#include <cstdio>
#include <thread>

__device__ int counter = 10;
__managed__ int total = 100;
__global__ void count() { ++counter, ++total; }

static void step(const char* when) {
  int value = -1;
  count<<<1, 1>>>();
  const int result = cudaMemcpyFromSymbol(&value, counter, sizeof value);
  printf("%s: %d, counter %d, total %d\n", when, result, value, total);
}

int main() {
  CUcontext primary, own;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&primary, 0);
  cuCtxSetCurrent(primary);
  step("made by the driver");
  std::thread([] { step("in a new thread"); }).join();
  cuDevicePrimaryCtxRelease(0);
  step("released by its maker");
  cudaSetDevice(0);
  step("selected");

  cuCtxCreate(&own, nullptr, 0, 0);
  step("in another context");
  cuCtxDestroy(own);
  step("back");

  cuDevicePrimaryCtxReset(0);
  step("reset by the driver");
  cuDevicePrimaryCtxReset(0);
  cuDevicePrimaryCtxRetain(&primary, 0);
  step("reset and retained by the driver");
  std::thread(cudaDeviceReset).join();
  step("reset by another thread");
  cudaDeviceReset();
  step("reset by the runtime");
}
