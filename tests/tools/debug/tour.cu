// One program for many sessions. Tests find a line by the word after its `//`.
#include <assert.h>
#include <cuda_fp16.h>
#include <stdio.h>

#define WIDTH 64

__constant__ float weights[4] = {0.5f, 1.5f, 2.5f, 3.5f};
__device__ int launches = 41;

struct Pair {
  int count;
  float mean;
  __device__ float total() const { return count * mean; }
};

__device__ __forceinline__ float scale(float value, int which) {
  float weight = weights[which % 4];
  return value * weight;  // scaling
}

__device__ Pair summarise(const float* row, int count) {
  float total = 0;
  for (int k = 0; k < count; ++k) {
    total += scale(row[k], k);  // adding
  }
  return {count, total / count};
}

__global__ void blur(const float* in, float* out, int n) {
  __shared__ float tile[WIDTH];
  int i = blockIdx.x * blockDim.x + threadIdx.x;  // start
  tile[threadIdx.x] = in[i];                      // load
  __syncthreads();                                // barrier
  float right = tile[(threadIdx.x + 1) % WIDTH];  // after
  float other = __shfl_xor_sync(~0u, right, 1);   // shuffle
  Pair pair = summarise(tile, 4);                 // call
  if (i == 77) {
    other += 1000;  // rare
  }
  out[i] = other + pair.mean;  // store
}

namespace grid {
template <class T>
__global__ void fill(T* out, Pair pair) {
  extern __shared__ T row[];
  extern __shared__ T rows[][3];
  const __half step = pair.total();
  T own[3] = {T(threadIdx.x), T(threadIdx.y), T(blockIdx.y)};
  T* mine = &row[threadIdx.y * blockDim.x + threadIdx.x];
  *mine = own[0] + 10 * own[1];
  __syncthreads();
  out[0] = rows[0][1] + pair.count;  // filled
}
}  // namespace grid

__device__ int depth(int n) { return n < 0 ? 0 : 1 + depth(n + 1); }

__device__ void put(float* place, int index) {
  atomicAdd(place + index, 1.0f);  // fault
}

__global__ void broken(float* out, char how) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  assert(how != 'a' || i != 70);                          // assertion
  if (how == 'f') put(out, i == 99 ? 1 << 28 : i);        // putting
  if (how == 'm' && i == 3) *(int*)((char*)out + 1) = 0;  // misaligned
  if (how == 'r' && i == 2) out[0] = depth(0);            // recursion
  for (volatile int turn = 0; how == 'e'; turn = turn + 1) {
  }  // endless
}

int main(int count, char** words) {
  float host[4 * WIDTH], *in, *out;
  for (int i = 0; i < 4 * WIDTH; ++i) host[i] = i;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  blur<<<4, WIDTH>>>(in, out, 4 * WIDTH);                      // launch
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);  // copy
  grid::fill<<<dim3(1, 2), dim3(3, 2), 6 * sizeof(int)>>>((int*)in, Pair{7, 0.25f});
  if (count > 1 && words[1][0] == 'h') host[0] = *out;  // host
  if (count > 1) broken<<<2, WIDTH>>>(out, words[1][0]);
  printf("%g %g %s\n", host[0], host[77], cudaGetErrorName(cudaDeviceSynchronize()));
}
