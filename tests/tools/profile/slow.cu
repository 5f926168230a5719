// Like twins.cu, for the advice that follows from predicted times.
#include <cstring>
#include <vector>

constexpr int kCount = 1 << 20, kBlocks = kCount / 256;
constexpr size_t kBytes = kCount * sizeof(float);

__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void sumEach(float* data) {
  atomicAdd(data, 1.0f);  // contended-atomic
}

__global__ void sumApart(float* data) { atomicAdd(data + thread(), 1.0f); }

template <bool kByRemainder>
__global__ void fold(float* data) {
  __shared__ float part[256];
  const unsigned t = threadIdx.x;
  part[t] = data[thread()];
  for (unsigned step = 1, half = 128; step < blockDim.x; step *= 2, half /= 2) {
    __syncthreads();
    if (kByRemainder && t % (2 * step) == 0) part[t] += part[t + step];  // divergent-branch
    if (!kByRemainder && t < half) part[t] += part[t + half];
  }
  if (t == 0) data[thread()] = part[0];
}

template <class Constant>
__global__ void damp(float* data) {
  float x = data[thread()];
  for (int i = 0; i < 50; ++i) x = x * Constant(0.3) + 1;  // double-arithmetic
  data[thread()] = x;
}

template <int kSharedWords>
__global__ void stage(float* data) {  // low-occupancy
  __shared__ volatile float buffer[kSharedWords];
  buffer[threadIdx.x] = data[thread()];
  data[thread()] = buffer[threadIdx.x];
}

template <bool kIsInGraph>
__global__ void nudge(float* data) {  // tiny-launches
  data[thread()] += 1;
}

template <bool kIsPrefetched>
__global__ void visit(float* data) {  // page-faults
  data[thread()] += 1;
}

void launchOften(float* data) {
  for (int i = 0; i < 100; ++i) nudge<false><<<4, 256>>>(data);
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 100; ++i) nudge<true><<<4, 256, 0, cudaStreamPerThread>>>(data);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphInstantiate(&ready, graph);
  cudaGraphLaunch(ready, 0);
}

void moveMemory(float* data) {
  const std::vector<float> pageable(kCount);
  float *pinned, *managed;
  cudaMallocHost(&pinned, kBytes);
  cudaMemcpy(data, pageable.data(), kBytes, cudaMemcpyHostToDevice);  // pageable-copy
  cudaMemcpy(pinned, data, kBytes, cudaMemcpyDeviceToHost);

  cudaMallocManaged(&managed, kBytes);
  memset(managed, 0, kBytes);
  visit<false><<<kBlocks, 256>>>(managed);
  cudaDeviceSynchronize();
  memset(managed, 0, kBytes);
  cudaMemPrefetchAsync(managed, kBytes, {cudaMemLocationTypeDevice}, 0);
  visit<true><<<kBlocks, 256>>>(managed);
}

int main() {
  float* data;
  cudaMalloc(&data, kBytes);
  moveMemory(data);
  sumEach<<<kBlocks, 256>>>(data);
  sumApart<<<kBlocks, 256>>>(data);
  fold<true><<<kBlocks, 256>>>(data);
  fold<false><<<kBlocks, 256>>>(data);
  damp<double><<<kBlocks, 256>>>(data);
  damp<float><<<kBlocks, 256>>>(data);
  stage<12288><<<2 * kBlocks, 128>>>(data);
  stage<256><<<kBlocks, 256>>>(data);
  launchOften(data);
  return cudaDeviceSynchronize();
}
