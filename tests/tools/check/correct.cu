// Each case is near a fault, but has none.
#include <cooperative_groups.h>

#include "cases.h"

__global__ void increment(int* data) { data[threadIdx.x] += 1; }

KERNEL(spin_lock, 4, 8) {
  while (atomicCAS(data, 0, 1) != 0) {}
  __threadfence();
  data[1] += 1;
  __threadfence();
  atomicExch(data, 0);
}
KERNEL(volatile_flag, 2, 1) {
  volatile int* flag = data;
  if (blockIdx.x == 1) {
    data[1] = 5;
    __threadfence();
    *flag = 1;
  } else {
    while (*flag == 0) {}
    __threadfence();
    data[2] = data[1];
  }
}
KERNEL(compare_and_swap_loop, 4, 32) {
  int seen = *data, guess;
  do {
    guess = seen;
    seen = atomicCAS(data, guess, guess + 3);
  } while (seen != guess);
}
KERNEL(all_write_then_read, 1, 64) {
  __shared__ int size;
  size = blockDim.x;
  data[threadIdx.x] = size;
}
KERNEL(return_from_a_loop_with_a_barrier, 1, 64) {
  for (int step = 32; step > 0; step /= 2) {
    __syncthreads();
    data[threadIdx.x] += 1;
    if (threadIdx.x >= step) return;
  }
}
KERNEL(halves_of_a_warp, 1, 32) {
  __shared__ int values[32];
  values[threadIdx.x] = threadIdx.x;
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  data[threadIdx.x] = values[threadIdx.x ^ 1];
}
KERNEL(shuffle_within_ballot, 1, 32) {
  const unsigned mask = __ballot_sync(~0u, threadIdx.x < 8);
  int value = 0;
  if (threadIdx.x < 8) value = __shfl_xor_sync(mask, threadIdx.x, 1);
  data[threadIdx.x] = value;
}
KERNEL(swapped_shared_arrays, 1, 32) {
  __shared__ int small[32], large[64];
  int *from = small, *to = large + 32;
  from[threadIdx.x] = 1;
  for (int round = 0; round < 3; ++round) {
    __syncthreads();
    to[threadIdx.x] = from[31 - threadIdx.x];
    int* old = from;
    from = to;
    to = old;
  }
  data[threadIdx.x] = from[threadIdx.x];
}
struct Packed {
  unsigned low : 3, high : 9;
  char tag;
  double unset;
};
KERNEL(bit_fields_and_padding, 1, 1) {
  __shared__ Packed copy;
  Packed packed;
  packed.low = data[0];
  packed.high = 2;
  packed.tag = 'a';
  copy = packed;
  data[0] = copy.low + copy.high + copy.tag;
}
KERNEL(set_on_one_path, 1, 32) {
  int value;
  if (threadIdx.x % 2) value = 3;
  __syncthreads();
  if (threadIdx.x % 2) data[threadIdx.x] = value + sqrtf(threadIdx.x) + sinf(threadIdx.x * 1e9f);
}
KERNEL(heap, 2, 4) {
  int* pair = static_cast<int*>(malloc(8));
  pair[1] = 2;
  atomicAdd(data, pair[1]);
  free(pair);
}
__device__ int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }
KERNEL(recursion, 1, 4) { data[threadIdx.x] = depth(threadIdx.x); }

__global__ void rotateGrid(int* data) {
  const auto grid = cooperative_groups::this_grid();
  data[grid.thread_rank()] = 1;
  grid.sync();
  data[128 + grid.thread_rank()] = data[127 - grid.thread_rank()];
}
CASE(grid_barrier) {
  int* data = zeros(256);
  void* arguments[] = {&data};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(rotateGrid), 4, 32, arguments, 0, nullptr);
  finish(data);
}
CASE(streams_on_halves) {
  int *pinned, *data = zeros(64);
  cudaMallocHost(&pinned, 256);
  cudaDeviceSynchronize();
  for (int half = 0; half < 64; half += 32) {
    cudaStream_t stream = newStream();
    for (int i = 0; i < 32; ++i) pinned[half + i] = i;
    cudaMemcpyAsync(data + half, pinned + half, 128, cudaMemcpyHostToDevice, stream);
    increment<<<1, 32, 0, stream>>>(data + half);
    cudaMemcpyAsync(pinned + half, data + half, 128, cudaMemcpyDeviceToHost, stream);
    cudaStreamDestroy(stream);
  }
  cudaDeviceSynchronize();
  printf("%d\n", pinned[63]);
  cudaFree(data);
  cudaFreeHost(pinned);
}
CASE(managed_filled_by_libc) {
  int* data;
  cudaMallocManaged(&data, 128);
  FILE* file = fopen("/dev/zero", "rb");
  if (fread(data, 4, 32, file) != 32) abort();
  fclose(file);
  increment<<<1, 32>>>(data);
  cudaEvent_t done;
  cudaEventCreate(&done);
  cudaEventRecord(done);
  while (cudaEventQuery(done) == cudaErrorNotReady) {}
  fwrite(data, 1, 0, stdout);
  cudaFree(data);
}
CASE(error_read_later) {
  cudaSetDevice(99);
  printf("%d\n", cudaGetLastError());
}
KERNEL(intended_race, 1, 2) {
  data[0] = threadIdx.x;  // lockstep: ignore race
}
