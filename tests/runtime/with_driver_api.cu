// The runtime works in whichever context the driver API has made current.
#include <cuda.h>

#include "expect.h"

__device__ int total = 1;
__global__ void add(int amount) { total += amount; }

static int addAndRead(int amount) {
  int value = 0;
  add<<<1, 1>>>(amount);
  OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
  return value;
}

int main() {
  EXPECT(addAndRead(10) == 11);

  // The driver may give a new context the address of a destroyed one.
  for (int round = 0; round < 3; round++) {
    CUcontext own;
    EXPECT(cuCtxCreate(&own, nullptr, 0, 0) == CUDA_SUCCESS);
    EXPECT(addAndRead(round) == 1 + round);
    EXPECT(cuCtxDestroy(own) == CUDA_SUCCESS);
  }

  cudaFunction_t function;
  int amount = 100;
  void* arguments[] = {&amount};
  OK(cudaGetFuncBySymbol(&function, (const void*)add));
  EXPECT(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr) == CUDA_SUCCESS);
  printf("%d\n", addAndRead(0));
}
