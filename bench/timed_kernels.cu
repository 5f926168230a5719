// Kernels whose variants differ in speed for one reason each. It prints "subject/variant
// microseconds", to compare --simulate with a GPU. An argument gives the number of timed runs.
// nvcc needs --extended-lambda.
#include <mma.h>

#include <string>

#include "stopwatch.h"

constexpr int M = 1 << 20;

template <class Work>
void show(const std::string& name, Work work) {
  printf("%s %.1f\n", name.c_str(), 1e6 * secondsOnDevice(work));
}

std::string named(const char* subject, int variant) { return subject + std::to_string(variant); }

__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ unsigned mixed(unsigned x) {
  x = (x ^ x >> 15) * 0x2c1b3c6d;
  x = (x ^ x >> 12) * 0x297a2d39;
  return x ^ x >> 15;
}

template <class T>
__global__ void scatterValues(T* data, unsigned range, float unit) {
  data[thread()] = mixed(thread()) % range * unit;
}

template <class T>
T* randomArray(int count, unsigned range, float unit = 1) {
  T* data;
  cudaMalloc(&data, count * sizeof(T));
  scatterValues<<<count / 256, 256>>>(data, range, unit);
  return data;
}

float *a, *b, *c;
int *places, *counts;

template <class T>
__global__ void copy(const T* from, T* to, int shift) {
  to[thread()] = from[thread() + shift];
}

__global__ void saxpy(const float* x, float* y, int n) {
  if (thread() < n) y[thread()] += 2 * x[thread()];
}

__global__ void moveRecords(float* records, int fieldStep, int recordStep) {
  float* record = records + thread() * recordStep;
  record[0] += record[3 * fieldStep];
  record[fieldStep] += record[4 * fieldStep];
}

__global__ void scatter(const int* to, float* out, int mask) { out[to[thread()] & mask] = 1; }

__global__ void gather(const float* in, const int* from, float* out, int mask) {
  out[thread()] = in[from[thread()] & mask];
}

__global__ void sumLines(const float* matrix, float* sums, int n, int along, int across) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += matrix[thread() * across + k * along];
  sums[thread()] = sum;
}

__global__ void sumPieces(const float* in, float* out, int length) {
  float sum = 0;
  for (int i = thread() * length; i < (thread() + 1) * length; ++i) sum += in[i];
  out[thread()] = sum;
}

void showMemory() {
  show("width/1", [] { copy<<<16 * M / 256, 256>>>((char*)a, (char*)c, 0); });
  show("width/4", [] { copy<<<4 * M / 256, 256>>>(a, c, 0); });
  show("width/16", [] { copy<<<M / 256, 256>>>((float4*)a, (float4*)c, 0); });
  show("shift/1", [] { copy<<<16 * M / 256, 256>>>(a, c, 1); });
  for (int n : {1 << 12, 1 << 18, 2 * M, 6 * M, 16 * M})
    show(named("saxpy/", n), [=] { saxpy<<<n / 256, 256>>>(a, c, n); });
  show("layout/records", [] { moveRecords<<<2 * M / 256, 256>>>(c, 1, 8); });
  show("layout/fields", [] { moveRecords<<<2 * M / 256, 256>>>(c, 2 * M, 1); });
  for (int words : {1 << 12, M, 16 * M}) {
    show(named("gather/", words), [=] { gather<<<2 * M / 256, 256>>>(a, places, c, words - 1); });
    show(named("scatter/", words), [=] { scatter<<<2 * M / 256, 256>>>(places, c, words - 1); });
  }
  show("lines/rows", [] { sumLines<<<8, 256>>>(a, c, 2048, 1, 2048); });
  show("lines/columns", [] { sumLines<<<8, 256>>>(a, c, 2048, 2048, 1); });
  for (int length : {4, 64})
    show(named("pieces/", length),
         [=] { sumPieces<<<16 * M / length / 256, 256>>>(a, c, length); });
  for (int shared : {12 << 10, 48 << 10})
    show(named("occupancy/", shared), [=] { copy<<<4 * M / 64, 64, shared>>>(a, c, 0); });
}

__global__ void readBanks(float* out, int stride, int rounds) {
  __shared__ float table[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) table[i] = i;
  __syncthreads();
  float sum = 0;
  for (int round = 0; round < rounds; ++round) sum += table[(threadIdx.x * stride + round) % 2048];
  out[thread()] = sum;
}

__constant__ float weights[256];

__global__ void readConstants(float* out, int spread, int rounds) {
  float sum = 0;
  for (int round = 0; round < rounds; ++round) sum += weights[(threadIdx.x * spread + round) % 256];
  out[thread()] = sum;
}

template <int kRadius>
__global__ void blur(const float* in, float* out, int n) {
  const int x = thread(), y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int j = -kRadius; j <= kRadius; ++j) {
    for (int i = -kRadius; i <= kRadius; ++i) {
      if (x + i >= 0 && x + i < n && y + j >= 0 && y + j < n)
        sum += weights[(j + kRadius) * 16 + i + kRadius] * in[(y + j) * n + x + i];
    }
  }
  out[y * n + x] = sum;
}

template <int kRadius>
__global__ void blurTile(const float* in, float* out, int n) {
  constexpr int kSide = 16 + 2 * kRadius;
  __shared__ float tile[kSide][kSide];
  for (int i = threadIdx.y * 16 + threadIdx.x; i < kSide * kSide; i += 256) {
    const int x = blockIdx.x * 16 + i % kSide - kRadius, y = blockIdx.y * 16 + i / kSide - kRadius;
    tile[i / kSide][i % kSide] = x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int j = 0; j <= 2 * kRadius; ++j) {
    for (int i = 0; i <= 2 * kRadius; ++i)
      sum += weights[j * 16 + i] * tile[threadIdx.y + j][threadIdx.x + i];
  }
  out[(blockIdx.y * 16 + threadIdx.y) * n + thread()] = sum;
}

__global__ void blurTexture(cudaTextureObject_t in, float* out, int n) {
  const int x = thread(), y = blockIdx.y * blockDim.y + threadIdx.y;
  out[y * n + x] = tex2D<float>(in, x - 1, y) + tex2D<float>(in, x + 1, y) +
                   tex2D<float>(in, x, y - 1) + tex2D<float>(in, x, y + 1);
}

__global__ void relax(const float* in, float* out, int n) {
  const int x = thread(), y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
  if (min(x, min(y, z)) == 0 || max(x, max(y, z)) == n - 1) return;
  const int i = (z * n + y) * n + x;
  out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
}

template <bool kTiled>
__global__ void attract(const float4* bodies, float* out, int n) {
  __shared__ float4 tile[128];
  const float4 own = bodies[thread()];
  float pull = 0;
  for (int first = 0; first < n; first += 128) {
    if (kTiled) {
      __syncthreads();
      tile[threadIdx.x] = bodies[first + threadIdx.x];
      __syncthreads();
    }
    for (int j = 0; j < 128; ++j) {
      const float4 other = kTiled ? tile[j] : bodies[first + j];
      const float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
      const float inverse = rsqrtf(x * x + y * y + z * z + 0.01f);
      pull += other.w * x * inverse * inverse * inverse;
    }
  }
  out[thread()] = pull;
}

void showReuse() {
  for (int stride : {1, 2, 8, 32})
    show(named("banks/", stride), [=] { readBanks<<<1024, 256>>>(c, stride, 128); });
  show("constant/same", [] { readConstants<<<1024, 256>>>(c, 0, 64); });
  show("constant/own", [] { readConstants<<<1024, 256>>>(c, 1, 64); });
  const dim3 grid(128, 128), block(16, 16);
  show("blur1/direct", [=] { blur<1><<<grid, block>>>(a, c, 2048); });
  show("blur1/tiled", [=] { blurTile<1><<<grid, block>>>(a, c, 2048); });
  show("blur4/direct", [=] { blur<4><<<grid, block>>>(a, c, 2048); });
  show("blur4/tiled", [=] { blurTile<4><<<grid, block>>>(a, c, 2048); });

  cudaResourceDesc image = {cudaResourceTypePitch2D};
  image.res.pitch2D = {a, cudaCreateChannelDesc<float>(), 2048, 2048, 2048 * sizeof(float)};
  const cudaTextureDesc clamped = {{cudaAddressModeClamp, cudaAddressModeClamp}};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &image, &clamped, nullptr);
  show("texture/cross", [=] { blurTexture<<<grid, block>>>(texture, c, 2048); });

  show("cube/wide", [] { relax<<<dim3(4, 64, 256), dim3(64, 4)>>>(a, c, 256); });
  show("cube/tall", [] { relax<<<dim3(64, 4, 256), dim3(4, 64)>>>(a, c, 256); });
  show("bodies/direct", [] { attract<false><<<64, 128>>>((float4*)a, c, 8192); });
  show("bodies/tiled", [] { attract<true><<<64, 128>>>((float4*)a, c, 8192); });
}

__global__ void countInGlobal(const int* keys, int* bins, int mask) {
  atomicAdd(&bins[keys[thread()] & mask], 1);
}

__global__ void countInShared(const int* keys, int* bins, int mask, int n) {
  __shared__ int own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = thread(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[keys[i] & mask], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void keepLarge(const float* in, float* out, int* count) {
  if (in[thread()] > 0.5f) out[atomicAdd(count, 1) % M] = in[thread()];
}

enum class Tree { Remainder, Spread, Halves, Shuffles };

template <Tree kTree>
__global__ void sumBlock(const float* in, float* out) {
  extern __shared__ float part[];
  const unsigned t = threadIdx.x;
  part[t] = in[thread()];
  __syncthreads();
  if (kTree == Tree::Remainder || kTree == Tree::Spread) {
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
      const unsigned i = kTree == Tree::Spread ? 2 * step * t : t;
      if (kTree == Tree::Spread ? i < blockDim.x : t % (2 * step) == 0) part[i] += part[i + step];
      __syncthreads();
    }
  } else {
    for (unsigned step = blockDim.x / 2; step >= (kTree == Tree::Halves ? 1 : 32); step /= 2) {
      if (t < step) part[t] += part[t + step];
      __syncthreads();
    }
  }
  if (t >= 32) return;
  float sum = part[t];
  for (int step = 16; kTree == Tree::Shuffles && step > 0; step /= 2)
    sum += __shfl_down_sync(~0U, sum, step);
  if (t == 0) out[blockIdx.x] = sum;
}

__global__ void scanByDoubling(const float* in, float* out) {
  __shared__ float part[512];
  const int t = threadIdx.x;
  part[t] = in[thread()];
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const float earlier = t >= step ? part[t - step] : 0;
    __syncthreads();
    part[t] += earlier;
  }
  out[thread()] = part[t];
}

__global__ void scanByTree(const float* in, float* out) {
  __shared__ float part[512];
  const int t = threadIdx.x;
  part[t] = in[thread()];
  for (int step = 1; step < 512; step *= 2) {
    __syncthreads();
    if (const int i = (t + 1) * 2 * step - 1; i < 512) part[i] += part[i - step];
  }
  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (const int i = (t + 1) * 2 * step - 1; i + step < 512) part[i + step] += part[i];
  }
  __syncthreads();
  out[thread()] = part[t];
}

/// Each row gets this many lanes.
template <int kLanes>
__global__ void sparseProduct(const float* values, const int* columns, const float* x, float* y,
                              int length, int mask) {
  const int row = thread() / kLanes;
  float sum = 0;
  for (int i = row * length + thread() % kLanes; i < (row + 1) * length; i += kLanes)
    sum += values[i] * x[columns[i] & mask];
  for (int step = kLanes / 2; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (thread() % kLanes == 0) y[row] = sum;
}

void showCooperation() {
  for (int bins : {1, 16, 256, M}) {
    show(named("histogram/global-", bins),
         [=] { countInGlobal<<<2 * M / 256, 256>>>(places, counts, bins - 1); });
    if (bins > 256) continue;
    show(named("histogram/shared-", bins),
         [=] { countInShared<<<512, 256>>>(places, counts, bins - 1, 4 * M); });
  }
  show("filter/atomic", [] { keepLarge<<<4 * M / 256, 256>>>(a, c, counts); });
  show("tree/remainder", [] { sumBlock<Tree::Remainder><<<4 * M / 512, 512, 2048>>>(a, c); });
  show("tree/spread", [] { sumBlock<Tree::Spread><<<4 * M / 512, 512, 2048>>>(a, c); });
  show("tree/halves", [] { sumBlock<Tree::Halves><<<4 * M / 512, 512, 2048>>>(a, c); });
  show("tree/shuffles", [] { sumBlock<Tree::Shuffles><<<4 * M / 512, 512, 2048>>>(a, c); });
  show("scan/doubling", [] { scanByDoubling<<<4 * M / 512, 512>>>(a, c); });
  show("scan/tree", [] { scanByTree<<<4 * M / 512, 512>>>(a, c); });
  constexpr int kRows = 4 * M / 32;
  show("sparse/thread",
       [] { sparseProduct<1><<<kRows / 256, 256>>>(a, places, b, c, 32, kRows - 1); });
  show("sparse/warp",
       [] { sparseProduct<32><<<kRows / 8, 256>>>(a, places, b, c, 32, kRows - 1); });
}

template <class Step>
__global__ void repeat(const float* in, float* out, int rounds, Step step) {
  decltype(step(0)) value = in[thread()];
  for (int round = 0; round < rounds; ++round) value = step(value);
  out[thread()] = value;
}

/// Once with the GPU full, where the units bind, and once nearly empty, where latency does.
template <class Step>
void showStep(const std::string& name, Step step) {
  show(name + "/full", [=] { repeat<<<2048, 256>>>(a, c, 64, step); });
  show(name + "/alone", [=] { repeat<<<1, 32>>>(a, c, 4096, step); });
}

#define SHOW_STEP(name, T, value) showStep(name, [] __device__(T x) -> T { return value; })

__global__ void escape(int* out, int n, int limit) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const float startX = 3.0f * thread() / n - 2, startY = 3.0f * y / n - 1.5f;
  float re = 0, im = 0;
  int steps = 0;
  for (; steps < limit && re * re + im * im < 4; ++steps) {
    const float next = re * re - im * im + startX;
    im = 2 * re * im + startY;
    re = next;
  }
  out[y * n + thread()] = steps;
}

__global__ void sortOwn(const float* in, float* out, int length) {
  float own[32];
  for (int i = 0; i < length; ++i) {
    const float value = in[i * gridDim.x * blockDim.x + thread()];
    int place = i;
    for (; place > 0 && own[place - 1] > value; --place) own[place] = own[place - 1];
    own[place] = value;
  }
  out[thread()] = own[length / 2];
}

__global__ void multiplyHalves(const half* left, const half* right, float* out, int n) {
  using namespace nvcuda::wmma;
  const int row = blockIdx.y * 16, column = thread() / 32 * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> x;
  fragment<matrix_b, 16, 16, 16, half, row_major> y;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(x, left + row * n + k, n);
    load_matrix_sync(y, right + k * n + column, n);
    mma_sync(sum, x, y, sum);
  }
  store_matrix_sync(out + row * n + column, sum, n, mem_row_major);
}

void showArithmetic() {
  SHOW_STEP("fma", float, x * 0.5f + 1);
  SHOW_STEP("fma-double", double, x * 0.5 + 1);
  SHOW_STEP("double-literal", float, x * 0.3 + 1);
  SHOW_STEP("divide", float, 3 / (x + 1));
  SHOW_STEP("divide-double", double, 3 / (x + 1));
  SHOW_STEP("root", float, sqrtf(x + 1));
  SHOW_STEP("sine", float, sinf(x + 1));
  SHOW_STEP("fast-sine", float, __sinf(x + 1));
  SHOW_STEP("exp", float, expf(-x));
  SHOW_STEP("log", float, logf(x + 2));
  SHOW_STEP("power", float, powf(x + 1, 0.3f));
  SHOW_STEP("tanh", float, tanhf(x + 1));
  SHOW_STEP("exp-double", double, exp(-x));
  SHOW_STEP("log-double", double, log(x + 2));
  SHOW_STEP("hash", unsigned, mixed(x));
  SHOW_STEP("remainder", unsigned, 1000003 % (x + 7) + threadIdx.x);
  show("escape/square", [] { escape<<<dim3(64, 64), dim3(16, 16)>>>((int*)c, 1024, 256); });
  show("local/sort", [] { sortOwn<<<512, 256>>>(a, c, 32); });
  show("tensor/direct", [] { multiplyHalves<<<dim3(16, 64), 128>>>((half*)a, (half*)b, c, 1024); });
}

int main(int count, char** arguments) {
  if (count > 1) timedRuns = atoi(arguments[1]);
  a = randomArray<float>(17 * M, 1000, 0.001f);
  b = randomArray<float>(M, 1000, 0.001f);
  c = randomArray<float>(16 * M, 1);
  places = randomArray<int>(4 * M, 16 * M);
  counts = randomArray<int>(M, 1);
  showMemory();
  showReuse();
  showCooperation();
  showArithmetic();
}
