// Each thread finds its own element of an array, from its block and its place in that block.
#include <stdio.h>

__global__ void sign(int* owners, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) owners[i] = blockIdx.x * 10 + threadIdx.x;
}

int main() {
  const int count = 10, threads = 4;
  const int blocks = (count + threads - 1) / threads;
  int owners[count];

  int* onDevice;
  cudaMalloc(&onDevice, sizeof owners);
  sign<<<blocks, threads>>>(onDevice, count);
  cudaMemcpy(owners, onDevice, sizeof owners, cudaMemcpyDeviceToHost);
  cudaFree(onDevice);

  for (int i = 0; i < count; ++i)
    printf("element %d: block %d, thread %d\n", i, owners[i] / 10, owners[i] % 10);
}
