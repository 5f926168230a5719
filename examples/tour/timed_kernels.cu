#include <cstdio>

constexpr int kThreads = 1 << 20;

__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void touch(float* data, int stride) { data[thread() * stride] += 1; }

__global__ void lookUp(float* data, int stride) {
  __shared__ float table[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) table[i] = i;
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 32; ++i) sum += table[(threadIdx.x * stride + i) % 1024];
  data[thread()] = sum;
}

__global__ void choose(float* data, int group) {
  float x = data[thread()];
  if (thread() / group % 2 == 0) {
    for (int i = 0; i < 1000; ++i) x = x * 0.5f + 1;
  } else {
    for (int i = 0; i < 1000; ++i) x = 1 - x * x;
  }
  data[thread()] = x;
}

void time(const char* name, void (*kernel)(float*, int), float* data, int argument) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  kernel<<<kThreads / 256, 256>>>(data, argument);  // The first launch warms up.
  cudaEventRecord(start);
  kernel<<<kThreads / 256, 256>>>(data, argument);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds;
  cudaEventElapsedTime(&milliseconds, start, stop);
  printf("%-18s %4.0f us\n", name, milliseconds * 1000);
}

int main() {
  float* data;
  cudaMalloc(&data, 32 * kThreads * sizeof(float));
  cudaMemset(data, 0, 32 * kThreads * sizeof(float));
  time("coalesced", touch, data, 1);
  time("128 bytes apart", touch, data, 32);
  time("32 banks", lookUp, data, 1);
  time("one bank", lookUp, data, 32);
  time("warps agree", choose, data, 32);
  time("warps diverge", choose, data, 1);
}
