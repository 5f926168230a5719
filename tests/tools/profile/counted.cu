// Work whose counts can be done by hand. The argument is how often `idle` is launched.
#include <cstdlib>

__global__ void collide(int* bins) { atomicAdd(&bins[threadIdx.x / 4], 1); }

__global__ void arithmetic(float* single, double* twice) {
  const int i = threadIdx.x;
  if (i < 40) single[i] = fmaf(single[i], 3, 1);
  twice[i] += 2;
}

__device__ __noinline__ float fetch(const float* from) { return *from; }

__global__ void generic(float* data) {
  __shared__ float copy[64];
  copy[threadIdx.x * 2] = fetch(data + threadIdx.x);
  __syncthreads();
  data[threadIdx.x] = fetch(copy + threadIdx.x * 2);
}

__global__ void idle() {}  // </script><script>document.title = "broken"</script><!--

int main(int, char** arguments) {
  char *data, host[256];
  cudaMalloc(&data, 1024);
  cudaMemset(data, 0, 1024);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  collide<<<2, 32, 0, stream>>>((int*)data);
  cudaMemcpyAsync(host, data, sizeof host, cudaMemcpyDefault, stream);
  cudaStreamSynchronize(stream);
  arithmetic<<<1, 64>>>((float*)data, (double*)(data + 512));
  generic<<<1, 32>>>((float*)data);
  for (int i = atoi(arguments[1]); i > 0; --i) idle<<<1, 32>>>();
  return 3;
}
