// Each argument names one mistake. A comment marks the line that its message must give.
#include <cassert>
#include <cstdio>
#include <string>

__global__ void store(int* to, long index) {
  to[index + threadIdx.x] = 1;  // store
}
__global__ void count(int* counter) {
  atomicAdd(counter, 1);  // count
}
__global__ void tile(int* out, int index) {
  __shared__ int values[32];
  values[threadIdx.x] = 1;
  __syncthreads();
  *out = values[index];  // tile
}
__global__ void widen(const float4* from, float4* to) {
  to[threadIdx.x] = from[threadIdx.x];  // widen
}
__global__ void stop() {
  __trap();  // stop
}
__global__ void insist(int limit) { assert(threadIdx.x < limit); }
__global__ void say(const char* text) {
  printf("%s\n", text);  // say
}
__global__ void discard(int* pointer) {
  free(pointer);  // discard
}
__device__ __noinline__ int descend(int depth, volatile int* above) {
  volatile int here[16];
  here[depth % 16] = *above;
  return depth == 0 ? 0 : descend(depth - 1, here + depth % 16) + here[depth % 16];
}
__global__ void recurse(int* out, int depth) { *out = descend(depth, out); }
__global__ void fetch(cudaTextureObject_t texture, int* out) {
  *out = tex1Dfetch<int>(texture, 0);  // fetch
}
__global__ void await(volatile int* flag) {
  while (*flag == 0) {
  }
}
__global__ void meet(unsigned* arrived) {
  __syncthreads();
  if (threadIdx.x == 0 && atomicAdd(arrived, 1) + 1 < gridDim.x) {
    while (*(volatile unsigned*)arrived < gridDim.x) {
    }
  }
}
__global__ void divide(int* out, int by) { out[threadIdx.x] = (int)threadIdx.x / by % by; }

__device__ int variable;

/// Makes a call that is refused, twice.
void repeatBadCall(const std::string& mistake, int* device, int* host) {
  int* symbol;
  cudaGetSymbolAddress((void**)&symbol, variable);
  for (int round = 0; round < 2; ++round) {
    if (mistake == "direction") cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice);
    if (mistake == "order") cudaMemcpyAsync(device, host, 4, cudaMemcpyDeviceToHost);
    if (mistake == "size") cudaMemset(device + 1, 0, 400);
    if (mistake == "nowhere") cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice);
    if (mistake == "free-host") cudaFree(host);
    if (mistake == "free-middle") cudaFreeAsync(device + 2, 0);
    if (mistake == "free-variable") cudaFree(symbol);
    if (mistake == "free-twice") cudaFree(device);
  }
}

int main(int, char** arguments) {
  const std::string mistake = arguments[1];
  int *small, *large, onStack[32];
  cudaMalloc(&small, 400);
  cudaMalloc(&large, 8 << 20);
  cudaMemset(small, 0, 400);
  if (mistake == "stack") store<<<1, 32>>>(onStack, 0);
  if (mistake == "heap") count<<<1, 32>>>(new int);
  if (mistake == "null") store<<<1, 32>>>(nullptr, 4);
  if (mistake == "overrun") store<<<1, 1>>>(large, 3 << 20);
  if (mistake == "freed") cudaFree(large), store<<<1, 32>>>(large, 0);
  if (mistake == "wild") store<<<1, 32>>>(small, 1L << 58);
  if (mistake == "shared") tile<<<1, 32>>>(small, 1 << 20);
  if (mistake == "misaligned") widen<<<1, 4>>>((float4*)(small + 1), (float4*)large);
  if (mistake == "trap") stop<<<1, 1>>>();
  if (mistake == "assert") insist<<<1, 4>>>(3);
  if (mistake == "string") say<<<1, 1>>>(mistake.c_str());
  if (mistake == "free") discard<<<1, 1>>>(small);
  if (mistake == "recursion") recurse<<<1, 1>>>(small, 100000);
  if (mistake == "texture") fetch<<<1, 1>>>(12345, small);
  if (mistake == "deadlock") await<<<1, 1>>>(small);
  if (mistake == "barrier") meet<<<300, 1024>>>((unsigned*)small);
  if (mistake == "division") divide<<<1, 32>>>(small, 0);
  if (mistake == "block") store<<<1, 2048>>>(large, 0);
  if (mistake == "host") return *(volatile int*)small;
  if (mistake == "crash") return *(volatile int*)arguments[2];
  if (mistake == "unwaited") return say<<<1, 1>>>(nullptr), 0;
  if (mistake == "running") return await<<<64, 32>>>(small), store<<<4096, 256>>>(large, 0), 3;
  repeatBadCall(mistake, small, onStack);
  const cudaError_t launch = cudaGetLastError(), wait = cudaDeviceSynchronize();
  printf("%s %s\n", cudaGetErrorName(launch), cudaGetErrorName(wait));
}
