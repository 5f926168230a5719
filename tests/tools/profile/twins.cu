// For each piece of advice, code that earns it and a fixed twin. The comments mark the lines.
#include <vector>

#define KERNEL(name) __global__ void name(const float* in, float* out)

constexpr int kBlocks = 68;

__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL(strided) {
  out[thread()] = in[thread() * 8];  // strided-access
}

KERNEL(adjacent) { out[thread()] = in[thread()]; }

KERNEL(hundred) { out[thread()] = in[thread()]; }  // partial-warp

template <int Pad>
KERNEL(transpose) {
  __shared__ float tile[32][32 + Pad];
  const int x = threadIdx.x, y = threadIdx.y, at = blockIdx.x * 1024 + y * 32 + x;
  tile[y][x] = in[at];
  __syncthreads();
  out[at] = tile[x][y];  // bank-conflict
}

template <int Group>
KERNEL(branching) {
  float value = in[thread()];
  if (threadIdx.x / Group % 2 == 0) {  // divergent-branch
    for (int i = 0; i < 40; ++i) value = value * value + 1;
  } else {
    for (int i = 0; i < 40; ++i) value = value * 3 - 2;
  }
  out[thread()] = value;
}

template <int Blocks>
KERNEL(spread) {  // small-grid
  for (int i = thread(); i < kBlocks * 256; i += Blocks * 64) out[i] = in[i] * 2;
}

template <bool Indexed>
KERNEL(table) {
  float powers[16] = {in[thread()]};
  for (int i = 1; i < 16; ++i) powers[i] = powers[i - 1] * powers[0];
  out[thread()] = powers[Indexed ? threadIdx.x % 16 : 15];  // local-array
}

template <int Count>
KERNEL(hoard) {  // register-spill
  float kept[Count], sum = 0;
  kept[0] = in[thread()];
#pragma unroll
  for (int i = 1; i < Count; ++i) kept[i] = kept[i - 1] * kept[i - 1] + 1;
#pragma unroll
  for (int i = Count - 1; i >= 0; --i) sum = sum * kept[i] + 1;
  out[thread()] = sum;
}

KERNEL(allPairs) {
  float sum = 0;
  for (int i = 0; i < 64; ++i) sum += in[i] * threadIdx.x;  // repeated-reads
  out[thread()] = sum;
}

KERNEL(allPairsTiled) {
  __shared__ float tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 64; ++i) sum += tile[i] * threadIdx.x;
  out[thread()] = sum;
}

__constant__ float constants[64];

template <int Group>
KERNEL(lookUp) {
  out[thread()] = constants[threadIdx.x / Group];  // scattered-constant
}

KERNEL(narrow) {
  const int at = (blockIdx.x * blockDim.y + threadIdx.y) * 64 + threadIdx.x;
  out[at] = 1;  // short rows
}

__global__ void increment(float* data) { data[thread()] += 1; }

void copyInVariousWays(float* data) {
  std::vector<float> host(1024);
  const size_t bytes = host.size() * sizeof(float);
  cudaMemcpy(data, host.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(data, host.data(), bytes, cudaMemcpyHostToDevice);  // unchanged-copy
  increment<<<8, 128>>>(data);
  // The same source again, but a kernel has changed the target.
  cudaMemcpy(data, host.data(), bytes, cudaMemcpyHostToDevice);

  for (int step = 0; step < 10; ++step) {
    increment<<<8, 128>>>(data);
    cudaMemcpy(host.data(), data, bytes, cudaMemcpyDeviceToHost);  // copy-in-loop
  }
  for (int step = 0; step < 10; ++step) increment<<<8, 128>>>(data);
  cudaMemcpy(host.data(), data, bytes, cudaMemcpyDeviceToHost);
}

int main() {
  float *in, *out;
  cudaMalloc(&in, 1 << 20);
  cudaMalloc(&out, 1 << 20);
  cudaMemset(in, 0, 1 << 20);
  strided<<<kBlocks, 128>>>(in, out);
  adjacent<<<kBlocks, 128>>>(in, out);
  hundred<<<kBlocks, 100>>>(in, out);
  transpose<0><<<kBlocks, dim3(32, 32)>>>(in, out);
  transpose<1><<<kBlocks, dim3(32, 32)>>>(in, out);
  branching<1><<<kBlocks, 64>>>(in, out);
  branching<32><<<kBlocks, 64>>>(in, out);
  spread<1><<<1, 64>>>(in, out);
  spread<kBlocks><<<kBlocks, 64>>>(in, out);
  table<true><<<kBlocks, 64>>>(in, out);
  table<false><<<kBlocks, 64>>>(in, out);
  hoard<120><<<kBlocks, 1024>>>(in, out);
  hoard<16><<<kBlocks, 1024>>>(in, out);
  allPairs<<<kBlocks, 64>>>(in, out);
  allPairsTiled<<<kBlocks, 64>>>(in, out);
  lookUp<1><<<kBlocks, 64>>>(in, out);
  lookUp<32><<<kBlocks, 64>>>(in, out);
  narrow<<<kBlocks, dim3(2, 32)>>>(in, out);
  copyInVariousWays(out);
  return cudaDeviceSynchronize();
}
