// Device queries, limits, kernel attributes, occupancy, refused launches, resets and sticky errors.
#include <cstddef>
#include <cstring>
#include <thread>

#include "show.h"

__device__ int counter = 5;
__managed__ int shared = 7;
__global__ void add(int amount) { atomicAdd(&counter, amount); }
__global__ void __launch_bounds__(128) bounded(int* out) { out[threadIdx.x] = shared; }
__global__ void tiled(int* out, char, double) {
  __shared__ int tile[2048];
  extern __shared__ int more[];
  tile[threadIdx.x] = more[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x ^ 1] + more[threadIdx.x ^ 2];
}
__global__ void speak(int number) { printf("kernel %d\n", number); }
__global__ void crash(int* nowhere) { *nowhere = 1; }
static void notAKernel() {}

static int readCounter() {
  int value = -1;
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  return value;
}

static void layouts() {
  VALUE(sizeof(cudaDeviceProp));
  VALUE(offsetof(cudaDeviceProp, multiProcessorCount));
  VALUE(offsetof(cudaDeviceProp, hostNumaMultinodeIpcSupported));
  printf("%zu %zu %zu %zu %zu %zu %zu %zu\n", sizeof(cudaFuncAttributes), sizeof(cudaResourceDesc),
         sizeof(cudaTextureDesc), sizeof(cudaMemcpy3DParms), sizeof(cudaGraphNodeParams),
         sizeof(cudaLaunchAttribute), sizeof(cudaPointerAttributes), sizeof(cudaMemPoolProps));
  printf("%zu %zu %zu %zu %zu %zu %zu %zu\n", alignof(char3), alignof(uchar4), alignof(short4),
         alignof(int3), alignof(float2), alignof(uint4), alignof(double2), alignof(double4_32a));
}

static void devices() {
  int value = -1;
  unsigned flags = 0;
  size_t limit = 0;
  cudaDeviceProp p;
  SHOW(cudaGetDeviceCount(nullptr));
  SHOW(cudaGetDevice(nullptr));
  SHOW(cudaSetDevice(99));
  SHOW(cudaGetDeviceProperties(&p, 99));
  SHOW(cudaGetDeviceProperties(nullptr, 0));
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(0), 0));
  SHOW(cudaSetDeviceFlags(3));
  SHOW(cudaSetDeviceFlags(0x1000));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
  SHOW(cudaGetDeviceFlags(&flags));
  VALUE(flags);
  SHOW(cudaGetDeviceProperties(&p, 0));
  printf("%d.%d warp %d block %d %d grid %d %d shared %zu %zu %zu const %zu texture %d %d\n",
         p.major, p.minor, p.warpSize, p.maxThreadsPerBlock, p.maxThreadsDim[2], p.maxGridSize[0],
         p.maxGridSize[1], p.sharedMemPerBlock, p.sharedMemPerBlockOptin,
         p.sharedMemPerMultiprocessor, p.totalConstMem, p.maxTexture2D[1], p.maxTexture3DAlt[2]);
  SHOW(cudaChooseDevice(&value, &p));
  VALUE(value);
  SHOW(cudaInitDevice(0, 0, 0));
  SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
  VALUE(value);
  SHOW(cudaDeviceCanAccessPeer(&value, 0, 99));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceEnablePeerAccess(99, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  for (cudaLimit which : {cudaLimitStackSize, cudaLimitMallocHeapSize}) {
    cudaDeviceGetLimit(&limit, which);
    VALUE(limit);
    SHOW(cudaDeviceSetLimit(which, 2 * limit));
    cudaDeviceGetLimit(&limit, which);
    VALUE(limit);
  }
  SHOW(cudaDeviceSetLimit(cudaLimit(50), 1));
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, size_t(1) << 30));
  cudaFuncCache preference;
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  cudaDeviceGetCacheConfig(&preference);
  VALUE(preference);
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  printf("%s / %s\n", cudaGetErrorName(cudaError_t(4242)), cudaGetErrorString(cudaError_t(4242)));
  SHOW(cudaGetLastError());
}

#define LAUNCH(...) \
  __VA_ARGS__;      \
  printf("%s -> %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError()))

static void kernels() {
  int *out, one = 1, blocks = 0, threads = 0, processors = 0;
  void* arguments[] = {&one};
  cudaMalloc(&out, 4096);
  LAUNCH(add<<<0, 1>>>(1));
  LAUNCH(add<<<1, 0>>>(1));
  LAUNCH(add<<<dim3(1, 65536), 1>>>(1));
  LAUNCH(add<<<1, dim3(1, 1, 65)>>>(1));
  LAUNCH(add<<<1, dim3(32, 33)>>>(1));
  LAUNCH(add<<<1, 1, 49153>>>(1));
  LAUNCH(bounded<<<1, 129>>>(out));
  LAUNCH(tiled<<<1, 32, 40961>>>(out, 0, 0));
  LAUNCH(tiled<<<1, 32, 40960>>>(out, 0, 0));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 230000));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  cudaGetLastError();
  LAUNCH(tiled<<<1, 32, 100000>>>(out, 0, 0));
  SHOW(cudaLaunchKernel((void*)notAKernel, 1, 1, arguments));
  SHOW(cudaLaunchKernel((void*)nullptr, 1, 1, arguments));
  SHOW(cudaLaunchKernel(add, 2, 3, arguments));
  SHOW(cudaLaunchCooperativeKernel(add, 1, 10, arguments));
  SHOW(cudaLaunchCooperativeKernel(add, 1 << 20, 1024, arguments));
  cudaLaunchConfig_t config = {dim3(1), dim3(4)};
  SHOW(cudaLaunchKernelEx(&config, add, 25.9));
  VALUE(readCounter());

  cudaFuncAttributes a;
  const char* name = "";
  size_t offset = 0, bytes = 0;
  SHOW(cudaFuncGetAttributes(&a, notAKernel));
  cudaFuncGetAttributes(&a, tiled);
  printf("static %zu dynamic %d threads %d ptx %d binary %d carve-out %d\n", a.sharedSizeBytes,
         a.maxDynamicSharedSizeBytes, a.maxThreadsPerBlock, a.ptxVersion, a.binaryVersion,
         a.preferredShmemCarveout);
  cudaFuncGetAttributes(&a, bounded);
  VALUE(a.maxThreadsPerBlock);
  cudaFuncGetName(&name, add);
  cudaFuncGetParamInfo((void*)tiled, 2, &offset, &bytes);
  printf("%s; parameter at %zu of %zu bytes\n", name, offset, bytes);
  SHOW(cudaFuncGetParamInfo((void*)tiled, 3, &offset, &bytes));

  for (int size : {0, 1, 96, 100, 1024, 2048}) {
    blocks = -1;
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, size, 0));
    VALUE(blocks);
  }
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 64, 30000);
  VALUE(blocks);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  for (int most : {0, 100, 700}) {
    cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, add, 0, most);
    printf("at most %d: %d blocks of %d\n", most, blocks / processors, threads);
  }
  cudaOccupancyMaxPotentialBlockSizeVariableSMem(&blocks, &threads, add,
                                                 [](int size) { return size * 100; });
  printf("100 bytes a thread: %d blocks of %d\n", blocks / processors, threads);
  cudaGetLastError();
}

static void printing() {
  int value;
  speak<<<1, 1>>>(1);
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  printf("after a blocking copy\n");
  cudaEvent_t event;
  cudaEventCreate(&event);
  speak<<<1, 1>>>(2);
  cudaEventRecord(event);
  cudaEventSynchronize(event);
  printf("after an event\n");
  speak<<<1, 1>>>(3);
  printf("before the wait\n");
  cudaStreamSynchronize(0);
}

static void resets() {
  int* stale;
  cudaMalloc(&stale, 4);
  shared += 1;
  SHOW(cudaMemcpyFromSymbol(&shared, counter, sizeof(int), 0, cudaMemcpyDefault));
  VALUE(shared);
  speak<<<1, 1>>>(4);
  SHOW(cudaDeviceReset());
  SHOW(cudaFree(stale));
  VALUE(readCounter());
  std::thread([] { SHOW(cudaDeviceReset()); }).join();
  add<<<1, 1>>>(10);
  VALUE(readCounter());
  SHOW(cudaGetLastError());
}

static void stickyErrors() {
  int *memory, value;
  cudaStream_t stream;
  cudaDeviceProp properties;
  cudaMalloc(&memory, 4);
  LAUNCH(crash<<<1, 1>>>(nullptr));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaPeekAtLastError());
  SHOW(cudaMemcpy(&value, memory, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMalloc(&memory, 4));
  SHOW(cudaFree(nullptr));
  SHOW(cudaStreamCreate(&stream));
  SHOW(cudaGetDevice(&value));
  SHOW(cudaSetDevice(0));
  SHOW(cudaGetDeviceProperties(&properties, 0));
  LAUNCH(add<<<1, 1>>>(1));
  std::thread([] {
    SHOW(cudaGetLastError());
    SHOW(cudaDeviceSynchronize());
  }).join();
}

int main() {
  layouts();
  devices();
  kernels();
  printing();
  resets();
  stickyErrors();
}
