// Measures a GPU for --simulate, and prints its file for src/gpus/measured/. Build it with NVIDIA's
// compiler, since the model predicts that build:
//
//   nvcc -O3 -arch=native bench/calibrate.cu -lcublas -o calibrate
#include <cublas_v2.h>
#include <mma.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "stopwatch.h"

constexpr size_t kMiB = 1 << 20, kLargeBytes = 2048 * kMiB, kCachedBytes = 2 * kMiB;
constexpr int kLineWords = 32, kBurst = 256;

cudaDeviceProp gpu;
double hertz;
float* large;

void print(const char* name, double value) { printf(".%s = %.3g,\n", name, value); }

__global__ void nothing() {}

__global__ void spin(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {
  }
}

/// The array holds zeros, but the compiler does not know that.
__global__ void chase(int* words, int steps, int stride, int mask) {
  int at = threadIdx.x;
#pragma unroll 8
  for (int step = 0; step < steps; ++step) at = (at + stride + words[at]) & mask;
  if (at < 0) *words = at;
}

/// Each thread uses 16 bytes of every `stride` times that.
template <bool kWrites>
__global__ void sweep(float4* data, size_t count, int stride, int rounds) {
  float sum = 0;
  const size_t step = size_t{gridDim.x} * blockDim.x;
  size_t at = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll 4
  for (int round = 0; round < rounds; ++round, at += step) {
    float4* place = data + (at * stride & (count - 1));
    if (kWrites) {
      __stcg(place, float4{});
    } else {
      const float4 value = __ldcg(place);
      sum += value.x + value.y + value.z + value.w;
    }
  }
  if (sum == 1) data->x = sum;
}

__global__ void copy(const float4* from, float4* to) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  to[i] = from[i];
}

__global__ void increment(float* data) { ++data[blockIdx.x * blockDim.x + threadIdx.x]; }

template <class T>
__global__ void count(T* total) {
  if (threadIdx.x % warpSize == 0) atomicAdd(total, T(1));
}

__global__ void multiplyTiles(const half* tile, float* out, int rounds) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> sums[4];
  load_matrix_sync(a, tile, 16);
  load_matrix_sync(b, tile, 16);
  for (int i = 0; i < 4; ++i) fill_fragment(sums[i], i);
  for (int round = 0; round < rounds; ++round) {
    for (auto& sum : sums) mma_sync(sum, a, b, sum);
  }
  for (int i = 0; i < 4; ++i) store_matrix_sync(out + 256 * i, sums[i], 16, mem_row_major);
}

double cyclesOfLoad(void* words, size_t bytes, int stride, int steps) {
  // Twice the steps less once leaves out the launch, and the first touch of each line.
  const auto run = [&](int times) {
    return secondsOnDevice([&] {
      if (bytes > gpu.l2CacheSize) cudaMemsetAsync(large + bytes / 4, 0, 4 * gpu.l2CacheSize);
      chase<<<1, 32>>>(static_cast<int*>(words), times * steps, stride, bytes / 4 - 1);
    });
  };
  constexpr double kCyclesOfSumAndMask = 11;
  return (run(2) - run(1)) / steps * hertz - kCyclesOfSumAndMask;
}

void measureLatencies(void* pinned) {
  print("l1Cycles", cyclesOfLoad(large, 4096, kLineWords, 1 << 14));
  print("l2Cycles", cyclesOfLoad(large, kCachedBytes, 33 * kLineWords, 1 << 14));
  print("memoryCycles", cyclesOfLoad(large, 256 * kMiB, 33 * kLineWords, 1 << 14));
  print("busCycles", cyclesOfLoad(pinned, 32 * kMiB, 33 * kLineWords, 1 << 10));

  // So much shared memory leaves room for one block on each multiprocessor.
  constexpr int kWaves = 500, kCycles = 2000;
  const int shared = gpu.sharedMemPerBlockOptin, blocks = gpu.multiProcessorCount;
  cudaFuncSetAttribute(spin, cudaFuncAttributeMaxDynamicSharedMemorySize, shared);
  const double many = secondsOnDevice([&] { spin<<<kWaves * blocks, 128, shared>>>(kCycles); });
  print("turnaroundCycles", many / kWaves * hertz - kCycles);
}

/// Keeps the device busy while the host queues calls, so that neither waits for the other.
void delay() { spin<<<1, 1>>>(0.01 * hertz); }

double rateOfCopies(size_t bytes) {
  constexpr int kTimes = 20;
  auto* const data = reinterpret_cast<float4*>(large);
  const size_t count = bytes / 2 / sizeof(float4);
  const auto copies = [&](size_t each) {
    return secondsOnDevice(
        [&] {
          for (int i = 0; i < kTimes; ++i) copy<<<each / 256, 256>>>(data, data + each);
        },
        delay);
  };
  return kTimes * bytes / (copies(count) - copies(256));
}

/// Where a copy that is done again and again has lost half of what the cache gains.
double keptBytes() {
  const size_t step = gpu.l2CacheSize / 32;
  const double halfway = (rateOfCopies(12 * step) + rateOfCopies(64 * step)) / 2;
  size_t bytes = gpu.l2CacheSize;
  while (bytes > step && rateOfCopies(bytes) < halfway) bytes -= step;
  return bytes;
}

template <bool kWrites>
double accesses(size_t bytes, int stride) {
  constexpr int kRounds = 128;
  const int blocks = 32 * gpu.multiProcessorCount - 1;
  return 256.0 * blocks * kRounds / secondsOnDevice([&] {
           sweep<kWrites><<<blocks, 256>>>(reinterpret_cast<float4*>(large), bytes / sizeof(float4),
                                           stride, kRounds);
         });
}

void measureRates() {
  constexpr int kMany = 1 << 20, kLine = 128 / sizeof(float4);
  constexpr int kOdd = 40503;
  print("keptBytes", keptBytes());
  print("blocks", kMany / secondsOnDevice([] { nothing<<<kMany, 32>>>(); }));
  print("l2ReadBytes", sizeof(float4) * accesses<false>(kCachedBytes, 1));
  print("l2ReadLines", accesses<false>(kCachedBytes, kLine));
  print("l2WrittenBytes", sizeof(float4) * accesses<true>(kCachedBytes, 1));
  print("l2WrittenLines", accesses<true>(kCachedBytes, kLine));
  print("memoryBytes", sizeof(float4) * accesses<false>(kLargeBytes, 1));
  print("memoryLines", accesses<false>(kLargeBytes / 2, kOdd * kLine));
  print("integerAtomics",
        kMany / secondsOnDevice([] { count<<<kMany / 8, 256>>>(reinterpret_cast<int*>(large)); }));
  print("floatAtomics", kMany / secondsOnDevice([] { count<<<kMany / 8, 256>>>(large); }));
}

template <class T, class Product>
double operationsOf(Product product, cublasHandle_t handle) {
  constexpr int kSide = 4096;
  T *a = reinterpret_cast<T*>(large), *c = a + kSide * kSide;
  const T one = 1, zero = 0;
  return 2.0 * kSide * kSide * kSide / secondsOnDevice([&] {
           product(handle, CUBLAS_OP_N, CUBLAS_OP_N, kSide, kSide, kSide, &one, a, kSide, a, kSide,
                   &zero, c, kSide);
         });
}

void measureProducts(cublasHandle_t handle) {
  constexpr int kRounds = 2000;
  const int blocks = 8 * gpu.multiProcessorCount;
  print("mmaOperations", 2.0 * 16 * 16 * 16 * 4 * kRounds * 4 * blocks / secondsOnDevice([&] {
                           multiplyTiles<<<blocks, 128>>>(reinterpret_cast<half*>(large),
                                                          large + 1024, kRounds);
                         }));
  print("sgemmOperations", operationsOf<float>(cublasSgemm, handle));
  print("dgemmOperations", operationsOf<double>(cublasDgemm, handle));
  print("hgemmOperations", operationsOf<half>(cublasHgemm, handle));
}

/// Of work on managed memory that the host has just written.
template <class Work>
double secondsFromHost(size_t bytes, Work work) {
  float* managed;
  cudaMallocManaged(&managed, bytes);
  const double seconds =
      secondsOnDevice([&] { work(managed); }, [&] { memset(managed, 0, bytes); });
  cudaFree(managed);
  return seconds;
}

void measureBus(void* pinned) {
  constexpr size_t kBytes = 32 * kMiB, kPageableBytes = 8 * kMiB;
  const std::vector<char> pageable(kPageableBytes, 1);
  const auto copied = [](const void* from, size_t bytes) {
    return bytes / secondsOnHost([&] { cudaMemcpy(large, from, bytes, cudaMemcpyHostToDevice); });
  };
  print("pinnedBytes", copied(pinned, kBytes));
  print("pageableBytes", copied(pageable.data(), kPageableBytes));
  print("prefetchedBytes", kBytes / secondsFromHost(kBytes, [](float* data) {
                             cudaMemPrefetchAsync(data, kBytes, {cudaMemLocationTypeDevice, 0}, 0);
                           }));
  print("faultedBytes", kBytes / secondsFromHost(kBytes, [](float* data) {
                          increment<<<kBytes / 1024, 256>>>(data);
                        }));
}

struct Cost {
  double onHost, onDevice;
};

template <class Call>
Cost costOf(Call call) {
  std::vector<double> onHost;
  const double onDevice = secondsOnDevice(
      [&] {
        const double start = secondsNow();
        for (int i = 0; i < kBurst; ++i) call();
        onHost.push_back(secondsNow() - start);
      },
      delay);
  return {*std::min_element(onHost.begin(), onHost.end()) / kBurst, onDevice / kBurst};
}

cudaGraphExec_t chainOf(int kernels) {
  cudaGraph_t graph;
  cudaGraphExec_t chain;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < kernels; ++i) nothing<<<1, 1, 0, cudaStreamPerThread>>>();
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphInstantiate(&chain, graph);
  return chain;
}

template <class Allocate, class Free>
double secondsToAllocate(size_t bytes, Allocate allocate, Free free) {
  void* memory = nullptr;
  const double seconds = secondsOnHost([&] { allocate(&memory, bytes); }, [&] { free(memory); });
  free(memory);
  return seconds;
}

void measureCalls(void* pinned, cublasHandle_t handle) {
  constexpr int kNodes = 64;
  cudaEvent_t event;
  cudaEventCreate(&event);
  const cudaGraphExec_t chain = chainOf(kNodes);
  const float one = 1;
  const Cost launch = costOf([] { nothing<<<1, 1>>>(); });
  const Cost copy = costOf([&] { cudaMemcpyAsync(large, pinned, 4, cudaMemcpyHostToDevice); });
  const Cost record = costOf([&] { cudaEventRecord(event); });
  const Cost graph = costOf([&] { cudaGraphLaunch(chain, 0); });
  const Cost library = costOf([&] {
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 32, 32, 32, &one, large, 32, large, 32, &one,
                large + 1024, 32);
  });
  print("launchCall", launch.onHost);
  print("copyCall", copy.onHost);
  print("eventCall", record.onHost);
  print("libraryCall", library.onHost);
  print("graphCall", graph.onHost);
  print("allocationCall",
        secondsToAllocate(4 * kMiB, [](void** to, size_t n) { cudaMalloc(to, n); }, cudaFree));
  print("pinningOfByte",
        secondsToAllocate(
            64 * kMiB, [](void** to, size_t n) { cudaMallocHost(to, n); }, cudaFreeHost) /
            (64 * kMiB));

  const double waited = secondsOnHost([] {
    for (int i = 0; i < kBurst; ++i) nothing<<<1, 1>>>(), cudaDeviceSynchronize();
  });
  print("roundTrip", waited / kBurst - launch.onHost - launch.onDevice);
  print("leastKernel", launch.onDevice);
  print("leastNode", graph.onDevice / kNodes);
  print("leastCopy", copy.onDevice);
  print("leastEvent", record.onDevice);
  print("leastHostFunction", costOf([] {
                               cudaLaunchHostFunc(0, [](void*) {}, nullptr);
                               nothing<<<1, 1>>>();
                             }).onDevice);
  print("leastFault", secondsFromHost(4096, [](float* data) { increment<<<1, 32>>>(data); }) / 2);
}

int main() {
  int kilohertz;
  void* pinned;
  cublasHandle_t handle;
  cudaGetDeviceProperties(&gpu, 0);
  cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0);
  hertz = 1e3 * kilohertz;
  cudaMalloc(&large, kLargeBytes);
  cudaMemset(large, 0, kLargeBytes);
  cudaMallocHost(&pinned, 32 * kMiB);
  memset(pinned, 0, 32 * kMiB);
  cublasCreate(&handle);

  timedRuns = 15;
  printf("// bench/calibrate.cu printed this on an %s.\n", gpu.name);
  measureLatencies(pinned);
  measureRates();
  measureProducts(handle);
  measureBus(pinned);
  measureCalls(pinned, handle);
}
