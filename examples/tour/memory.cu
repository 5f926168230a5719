// A weighted sum that passes through each kind of memory.
#include <stdio.h>

constexpr int kThreads = 128, kBlocks = 8, kCount = kThreads * kBlocks;

__constant__ int weight;  // Constant: the host sets it, and all threads read it.

__global__ void sum(const int* values, int* total) {  // Global: these point to it.
  __shared__ int partial[kThreads];                   // Shared: one array for each block.
  int me = threadIdx.x;                               // A register: one for each thread.

  partial[me] = weight * values[blockIdx.x * kThreads + me];
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (me < half) partial[me] += partial[me + half];
  }
  if (me == 0) atomicAdd(total, partial[0]);
}

int main() {
  int values[kCount], two = 2, total = 0;
  for (int i = 0; i < kCount; ++i) values[i] = i + 1;

  int *deviceValues, *deviceTotal;
  cudaMalloc(&deviceValues, sizeof values);
  cudaMalloc(&deviceTotal, sizeof total);
  cudaMemcpy(deviceValues, values, sizeof values, cudaMemcpyHostToDevice);
  cudaMemset(deviceTotal, 0, sizeof total);
  cudaMemcpyToSymbol(weight, &two, sizeof two);
  sum<<<kBlocks, kThreads>>>(deviceValues, deviceTotal);
  cudaMemcpy(&total, deviceTotal, sizeof total, cudaMemcpyDeviceToHost);
  cudaFree(deviceValues);
  cudaFree(deviceTotal);

  printf("2 * (1 + ... + %d) = %d\n", kCount, total);
}
