// Launches from kernels: nested, deeper than a stack should go, at the tail, refused, and awaited.
#include <cstdio>

__managed__ unsigned long long leaves, digits;
__managed__ int refusal;

__global__ void branch(int depth) {
  if (depth == 0) {
    atomicAdd(&leaves, 1);
  } else {
    branch<<<gridDim.x, blockDim.x>>>(depth - 1);
  }
}
__global__ void append(int digit) { digits = digits * 10 + digit; }
__global__ void order() {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(3);
  append<<<1, 1>>>(1);
  append<<<1, 1>>>(2);
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(4);
  append<<<1, 2000>>>(9);
  refusal = cudaGetLastError();
}

__global__ void twice() {
  append<<<1, 1>>>(6);
  cudaDeviceSynchronize();
  digits *= 2;
}

int main() {
  branch<<<2, 3>>>(3);
  branch<<<1, 1>>>(500);
  order<<<1, 1>>>();
  append<<<1, 1>>>(5);
  twice<<<1, 1>>>();
  const cudaError_t error = cudaDeviceSynchronize();
  printf("%llu %llu %s %s\n", leaves, digits, cudaGetErrorName(cudaError_t(refusal)),
         cudaGetErrorName(error));
}
