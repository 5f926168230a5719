// Each case computes with a value that it should not have. The comment on its line names the kind.
#include <cublas_v2.h>
#include <curand.h>

#include "cases.h"

__global__ void number(int* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x; }
__global__ void twice(int* data) {
  data[threadIdx.x] *= 2;  // uninitialized
}
CASE(half_filled_on_the_host) {
  int *host = new int[32], *data = zeros(32);
  memset(host, 0, 32);
  cudaMemcpy(data, host, 32 * sizeof(int), cudaMemcpyHostToDevice);
  twice<<<1, 32>>>(data);
  finish(data);
}
CASE(grid_rounded_down) {
  int *data = nullptr, host[100], sum = 0;
  cudaMalloc(&data, sizeof host);
  number<<<100 / 32, 32>>>(data);
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  for (int i = 0; i < 100; ++i) sum ^= host[i];  // uninitialized
  printf("%d\n", sum);
}
CASE(freed_long_after_the_start) {
  for (int i = 0; i < 20000; ++i) cudaFree(zeros(1));
  int* data = zeros(32);
  cudaFree(data);
  zeros(32);
  number<<<1, 32>>>(data);  // use-after-free
}
CASE(copied_from_a_dead_vector) {
  int* data = zeros(32);
  const int* host = std::vector<int>(32).data();  // NOLINT: that is the fault.
  cudaMemcpy(data, host, 32 * sizeof(int), cudaMemcpyHostToDevice);  // use-after-free
}
CASE(filled_with_an_int) {
  int* data = zeros(32);
  cudaMemset(data, 1000, 32 * sizeof(int));  // fill-value
  finish(data);
}
CASE(timed_before_the_end) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  int* data = zeros(32);
  cudaEventRecord(start);
  number<<<1, 32>>>(data);
  cudaEventRecord(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);  // stream-race
  finish(data);
}
CASE(product_with_short_columns) {
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  float *a = reinterpret_cast<float*>(zeros(64)), one = 1;
  cublasSgemv(handle, CUBLAS_OP_N, 4, 4, &one, a, 2, a + 16, 1, &one, a + 32, 1);  // api-error
}
CASE(odd_count_of_normal_numbers) {
  curandGenerator_t generator = nullptr;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateNormal(generator, reinterpret_cast<float*>(zeros(3)), 3, 0, 1);  // api-error
}

__global__ void copyBack(int* __restrict__ to, const int* __restrict__ from) {
  to[0] = 1;
  to[1] = from[0];  // aliasing
}
CASE(one_array_for_two_restricted_pointers) {
  int* data = zeros(2);
  copyBack<<<1, 1>>>(data, data);
  finish(data);
}
KERNEL(two_dynamic_arrays, 1, 1, 8) {
  extern __shared__ int keys[];
  extern __shared__ int values[];
  keys[0] = 1, values[0] = 2;
  data[0] = keys[0];  // aliasing
}
KERNEL(square_of_a_large_int, 1, 1) {
  const int side = data[0] + 50000;
  data[1] = side * side;  // arithmetic
}
KERNEL(mean_of_nothing, 1, 1) {
  data[2] = data[1] / data[0];  // arithmetic
}
