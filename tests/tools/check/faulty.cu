// Each case has one fault. The comment on its line names the kind.
#include "cases.h"

__constant__ int weights[4];
__global__ void fill(int* data, int value) { data[threadIdx.x] = value; }

KERNEL(missing_guard, 2, 160) {
  data[blockIdx.x * blockDim.x + threadIdx.x] = 1;  // out-of-bounds
}
KERNEL(far_overrun, 1, 1) {
  data[1 << 20] = 1;  // out-of-bounds
}
__device__ int& at(int* array, int index) { return array[index]; }
KERNEL(into_next_shared_array, 1, 33) {
  __shared__ int first[32], second[32];
  if (threadIdx.x < 32) second[threadIdx.x] = 0;
  at(first, threadIdx.x) = 1;  // out-of-bounds
  __syncthreads();
  if (threadIdx.x < 32) data[threadIdx.x] = first[threadIdx.x] + second[threadIdx.x];
}
KERNEL(dynamic_shared_counts_bytes, 1, 32, 32) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = data[0];  // out-of-bounds
}
KERNEL(local_array, 1, 1) {
  int window[4], other[4] = {};
  for (int i = 0; i <= 4; ++i) window[i] = i;  // out-of-bounds
  data[0] = other[0];
}
KERNEL(constant_array, 1, 5) {
  data[threadIdx.x] = weights[threadIdx.x];  // out-of-bounds
}
CASE(copy_too_long) {
  int host[8];
  cudaMemcpy(host, zeros(4), sizeof host, cudaMemcpyDeviceToHost);  // out-of-bounds
}
CASE(malloc_without_ampersand) {
  int* data = reinterpret_cast<int*>(64);
  cudaMalloc(reinterpret_cast<void**>(data), 4);  // out-of-bounds
}
KERNEL(vector_store, 1, 1) {
  *reinterpret_cast<int4*>(data + 1) = make_int4(1, 2, 3, 4);  // misaligned
}
KERNEL(wide_atomic, 1, 1) {
  atomicAdd(reinterpret_cast<unsigned long long*>(data + 1), 1);  // misaligned
}
KERNEL(heap_after_free, 1, 1) {
  int* node = new int(1);
  delete node;
  data[0] = *node;  // use-after-free
}
CASE(pinned_after_free) {
  int* pinned;
  cudaMallocHost(&pinned, 4);
  cudaFreeHost(pinned);
  printf("%d\n", *pinned);  // use-after-free
}
CASE(freed_in_another_stream) {
  cudaStream_t a = newStream(), b = newStream();
  int* data;
  cudaMallocAsync(&data, 128, a);
  fill<<<1, 32, 0, a>>>(data, 1);
  cudaFreeAsync(data, b);  // use-after-free
}
CASE(wrong_free) {
  int* pinned;
  cudaMallocHost(&pinned, 4);
  cudaFree(pinned);  // invalid-free
}
CASE(host_free) {
  free(zeros(1));  // invalid-free
}
KERNEL(heap_leak, 1, 4) {
  data[threadIdx.x] = malloc(8) != nullptr;  // leak
}
CASE(stack_array) {
  int host[32];
  fill<<<1, 32>>>(host, 1);  // host-pointer
}
CASE(within_libc) {
  printf("%zu\n", strlen(reinterpret_cast<char*>(zeros(4))));  // device-pointer
}
KERNEL(local_sum, 1, 1) {
  int sum;
  for (int i = 0; i < 4; ++i) sum += data[i];  // uninitialized
  data[0] = sum;
}
KERNEL(local_counts, 1, 1) {
  int counts[4];
  counts[data[0]]++;  // uninitialized
  data[0] = counts[0];
}
KERNEL(branch_on_copy, 1, 1) {
  __shared__ int flag;
  data[1] = flag;
  if (data[1]) data[0] = 1;  // uninitialized
}
__global__ void increment(int* data) { data[threadIdx.x] += 1; }
CASE(managed_sum) {
  int* data;
  cudaMallocManaged(&data, 8);
  data[0] = 0;
  increment<<<1, 2>>>(data);  // uninitialized
}
KERNEL(warp_synchronous, 1, 32) {
  __shared__ volatile int sums[64];
  sums[threadIdx.x] = sums[threadIdx.x + 32] = threadIdx.x;
  __syncthreads();
  for (int step = 16; step > 0; step /= 2) sums[threadIdx.x] += sums[threadIdx.x + step];  // race
  data[threadIdx.x] = sums[threadIdx.x];
}
KERNEL(counter_cleared_without_barrier, 1, 64) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  atomicAdd(&count, 1);  // race
  __syncthreads();
  data[threadIdx.x] = count;
}
KERNEL(different_values, 1, 2) {
  data[0] = threadIdx.x;  // race
}
KERNEL(flag_without_fence, 2, 1) {
  if (blockIdx.x == 0) {
    data[1] = 5;
    atomicExch(data, 1);
  } else {
    while (atomicAdd(data, 0) == 0) {}
    data[2] = data[1];  // race
  }
}
CASE(copy_overtakes_kernel) {
  int *data = zeros(32), host[32];
  cudaDeviceSynchronize();
  fill<<<1, 32, 0, newStream()>>>(data, 1);
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);  // stream-race
}
CASE(managed_read_too_early) {
  int* data;
  cudaMallocManaged(&data, 128);
  fill<<<1, 32>>>(data, 1);
  printf("%d\n", data[3]);  // stream-race
}
KERNEL(barrier_in_branch, 1, 64) {
  if (threadIdx.x < 32) __syncthreads();  // barrier
  data[threadIdx.x] = 1;
}
KERNEL(shuffle_from_absent_lane, 1, 32) {
  if (threadIdx.x >= 20) return;
  data[threadIdx.x] = __shfl_down_sync(~0u, 1, 4);  // barrier
}
KERNEL(endless_wait, 1, 1) {
  while (atomicAdd(data, 0) == 0) {}  // barrier
}
CASE(status_overwritten) {
  void* huge;
  cudaError_t status = cudaMalloc(&huge, size_t{1} << 50);  // api-error
  status = cudaDeviceSynchronize();
  printf("%d\n", status);
}
CASE(destroyed_stream) {
  cudaStream_t stream = newStream();
  cudaStreamDestroy(stream);
  printf("%d\n", cudaStreamSynchronize(stream));  // api-error
}
CASE(copied_back_too_early) {
  int *data = zeros(32), host[32];
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  fill<<<1, 32>>>(data, 1);  // lost-result
  cudaFree(data);
}
__global__ void greet() { printf("hello\n"); }
CASE(output_never_shown) {
  greet<<<1, 1>>>();  // lost-result
}

// These follow a case above.
CASE(then_abort) { abort(); }
CASE(then_exit) { exit(7); }
