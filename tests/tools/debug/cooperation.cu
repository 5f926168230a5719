// Threads that depend on each other, in each way that the debugger's scheduler must get right.
#include <cooperative_groups.h>
#include <stdio.h>

__managed__ int results[9];
__device__ int lock, turn;

struct Shape {
  __device__ virtual float4 size(double by) const { return {}; }
};
struct Square : Shape {
  __device__ float4 size(double by) const override { return {1, 2, 3, float(4 * by)}; }
};

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void inOneBlock() {
  __shared__ volatile int sums[64];
  const int t = threadIdx.x;
  sums[t] = t;
  const int odd = __syncthreads_count(t % 2);
  for (int step = 32; step > 0; step /= 2) {
    if (t < 32) sums[t] += sums[t + step];
  }
  if (t == 0) results[0] = sums[0] == 2016;
  if (t % 4 == 1) {
    const unsigned active = __activemask();
    if (t == 1) results[1] = active == 0x22222222;
  }
  const unsigned high = __ballot_sync(~0u, t % 32 >= 30);
  if (t < 63) return;
  results[2] = odd == 32 && high == 0xc0000000;
  results[3] = fibonacci(10) == 55;
  const Shape* shape = new Square;
  results[4] = shape->size(0.5).w == 2 && fabsf(expf(1) - 2.71828f) < 1e-4;
}

__global__ void locking(int* count) {
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  *(volatile int*)count += 1;
  results[5] = *(volatile int*)count == 80;
  atomicExch(&lock, 0);
}

static __global__ void backwards() {
  while (atomicAdd(&turn, 0) != gridDim.x - 1 - blockIdx.x) {
  }
  results[6] = atomicAdd(&turn, 1) == 2;
}

__global__ void wholeGrid(int* count) {
  atomicAdd(count, 1);
  cooperative_groups::this_grid().sync();
  results[7] = *count == 80 + 96;
}

__global__ void child(int value) { results[8] = value == 3; }
__global__ void parent() { child<<<1, 1>>>(3); }

int main() {
  int* count;
  cudaMalloc(&count, sizeof *count);
  cudaMemset(count, 0, sizeof *count);
  inOneBlock<<<1, 64>>>();
  locking<<<2, 40>>>(count);
  backwards<<<3, 1>>>();
  void* arguments[] = {&count};
  cudaLaunchCooperativeKernel((void*)wholeGrid, 3, 32, arguments);
  parent<<<1, 1>>>();
  cudaDeviceSynchronize();
  int good = 0;
  for (int i = 0; i < 9; ++i) results[i] ? ++good : printf("%d is wrong\n", i);
  printf("ok: %d of 9\n", good);
}
