// link: -lcuda
// Kernels by their handles, advice on parts of an allocation, and the heap of kernels.
#include <cuda.h>

#include <cstdio>

#define SHOW(...) printf("%s -> %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))

static const char kPtx[] = R"(
.version 8.0
.target sm_75
.address_size 64
.visible .global .align 4 .u32 step = 3;
.visible .global .attribute(.managed) .align 4 .u32 sum = 20;
.visible .entry add() {
  .reg .b32 %step;
  ld.global.u32 %step, [step];
  red.global.add.u32 [sum], %step;
  ret;
}
)";

__device__ int launches;
extern "C" __global__ void count() { ++launches; }
__global__ void allocate(char** block) { *block = (char*)malloc(64); }

static void libraries() {
  cudaLibrary_t library;
  cudaKernel_t kernel, listed, own;
  cudaFuncAttributes attributes;
  void* address;
  size_t bytes;
  int number = 0;
  SHOW(cudaLibraryLoadFromFile(&library, "/absent.ptx", nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(cudaLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(cudaLibraryGetKernel(&kernel, library, "add"));
  SHOW(cudaLibraryEnumerateKernels(&listed, 1, library));
  SHOW(kernel == listed);
  SHOW(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 99, 0));
  SHOW(cudaFuncGetAttributes(&attributes, (const void*)kernel));
  SHOW(attributes.maxDynamicSharedSizeBytes);
  SHOW(cudaLaunchKernel((const void*)kernel, 1, 4, nullptr, 0, 0));
  SHOW(cudaLibraryGetGlobal(&address, &bytes, library, "absent"));
  SHOW(cudaLibraryGetManaged(&address, &bytes, library, "step"));
  SHOW(cudaLibraryGetManaged(&address, &bytes, library, "sum"));
  cudaDeviceSynchronize();
  SHOW(*(int*)address);
  SHOW(cudaLibraryGetUnifiedFunction(&address, library, "add"));
  SHOW(cudaLibraryUnload(library));

  const char* name;
  CUfunction function;
  SHOW(cudaGetKernel(&own, (const void*)libraries));
  SHOW(cudaGetKernel(&own, count));
  SHOW(cuKernelGetName(&name, own));
  SHOW(cuKernelGetFunction(&function, own));
  SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, nullptr));
  SHOW(cudaLaunchKernel((const void*)own, 1, 1, nullptr, 0, 0));
  SHOW(cudaLaunchKernel((const void*)libraries, 1, 1, nullptr, 0, 0));
  cudaMemcpyFromSymbol(&number, launches, sizeof number);
  printf("%s ran %d times\n", name, number);
}

static void tell(const char* start, size_t offset, size_t bytes) {
  printf("%zu bytes at %zu:", bytes, offset);
  for (int attribute = 1; attribute <= cudaMemRangeAttributeLastPrefetchLocationId; attribute++) {
    int values[3] = {9, 9, 9};
    const int count = attribute == cudaMemRangeAttributeAccessedBy ? 3 : 1;
    cudaMemRangeGetAttribute(values, count * sizeof(int), (cudaMemRangeAttribute)attribute,
                             start + offset, bytes);
    for (int i = 0; i < count; i++) printf("%c%d", i == 0 ? ' ' : ',', values[i]);
  }
  printf("\n");
}

static void advice() {
  constexpr size_t kPage = 4096;
  const cudaMemLocation device = {cudaMemLocationTypeDevice, 0}, host = {cudaMemLocationTypeHost};
  char* memory;
  int pair[2];
  cudaMallocManaged(&memory, 4 << 20);
  cudaMemAdvise(memory + kPage + 1, kPage, cudaMemAdviseSetReadMostly, device);
  cudaMemAdvise(memory, 4 * kPage, cudaMemAdviseSetPreferredLocation, device);
  cudaMemAdvise(memory + 2 * kPage, 1, cudaMemAdviseSetPreferredLocation, host);
  cudaMemAdvise(memory, 4 * kPage, cudaMemAdviseSetAccessedBy, host);
  cudaMemAdvise(memory, 2 * kPage, cudaMemAdviseSetAccessedBy, device);
  cudaMemAdvise(memory, kPage, cudaMemAdviseUnsetAccessedBy, host);
  cudaMemPrefetchAsync(memory + 3 * kPage, kPage, device, 0);
  cudaDeviceSynchronize();
  for (size_t page = 0; page < 5; page++) tell(memory, page * kPage, 1);
  tell(memory, kPage, 2 * kPage);
  tell(memory, 0, 4 << 20);
  SHOW(cudaMemRangeGetAttribute(pair, sizeof pair, cudaMemRangeAttributeReadMostly, memory, 1));
}

static void heap() {
  char **block, *device, byte = 0;
  cudaPointerAttributes attributes;
  cudaMallocManaged(&block, sizeof *block);
  cudaMalloc(&device, 64);
  allocate<<<1, 1>>>(block);
  cudaDeviceSynchronize();
  SHOW(cudaMemcpy(*block, &byte, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyAsync(device, *block, 64, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy2D(device, 16, *block, 16, 8, 2, cudaMemcpyDeviceToDevice));
  SHOW(cudaPointerGetAttributes(&attributes, *block));
  SHOW(attributes.type);
  SHOW(cudaFree(*block));
}

int main() {
  libraries();
  advice();
  heap();
}
