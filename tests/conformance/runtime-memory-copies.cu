// Every kind of memory and of copy, with the arguments that CUDA refuses.
#include <cstdint>
#include <cstdlib>

#include "show.h"

__constant__ int table[4] = {1, 2, 3, 4};
__managed__ int totals[2] = {10, 20};
static int notASymbol;
__global__ void addTable(int* values) { values[threadIdx.x] += table[threadIdx.x] + totals[1]; }

static void describe(const char* label, const void* pointer) {
  cudaPointerAttributes a;
  const cudaError_t status = cudaPointerGetAttributes(&a, pointer);
  printf("%s: %s type %d device %d on device %d on host %d\n", label, cudaGetErrorName(status),
         a.type, a.device, a.devicePointer == pointer, a.hostPointer == pointer);
}

static void allocations() {
  char *device, *pinned, *managed, *none = (char*)1, local[64];
  size_t pitch = 1;
  unsigned flags = 0;
  SHOW(cudaMalloc(&none, 0));
  VALUE(none == nullptr);
  SHOW(cudaMallocHost(&none, 0));
  SHOW(cudaMallocManaged(&none, 0));
  SHOW(cudaMallocPitch(&none, &pitch, 0, 4));
  VALUE(pitch);
  SHOW(cudaMalloc((void**)nullptr, 4));
  SHOW(cudaMalloc(&none, size_t(1) << 50));
  SHOW(cudaMalloc(&none, size_t(-1)));
  SHOW(cudaMallocManaged(&none, 64, 0));
  SHOW(cudaHostAlloc(&none, 64, 0x100));
  cudaMallocPitch(&device, &pitch, 513, 3);
  VALUE(pitch);
  VALUE(uintptr_t(device) % 256);
  cudaHostAlloc(&pinned, 64, cudaHostAllocPortable);
  cudaMallocManaged(&managed, 64);
  describe("device", device + 5);
  describe("pinned", pinned + 5);
  describe("managed", managed + 5);
  describe("variable", &totals[1]);
  describe("stack", local);
  describe("null", nullptr);
  SHOW(cudaHostGetFlags(&flags, pinned));
  VALUE(flags);
  SHOW(cudaHostGetFlags(&flags, local));
  SHOW(cudaHostGetDevicePointer(&none, local, 0));
  SHOW(cudaHostGetDevicePointer(&none, pinned, 1));
  SHOW(cudaFree(device + 8));
  SHOW(cudaFree(local));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(device));
  SHOW(cudaFreeHost(local));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaFree(device));
  SHOW(cudaFree(device));
  SHOW(cudaFreeHost(pinned));

  const cudaMemLocation here = {cudaMemLocationTypeDevice, 0}, host = {cudaMemLocationTypeHost, 0};
  int answer = -5;
  SHOW(cudaMemAdvise(managed, 64, cudaMemAdviseSetPreferredLocation, host));
  cudaMemRangeGetAttribute(&answer, 4, cudaMemRangeAttributePreferredLocation, managed, 64);
  VALUE(answer);
  SHOW(cudaMemPrefetchAsync(managed, 64, here, 0));
  SHOW(cudaMemPrefetchAsync(local, 64, here, 0));
  SHOW(cudaMemPrefetchAsync(managed, 64, cudaMemLocation{cudaMemLocationTypeDevice, 99}, 0));
  SHOW(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachHost));
  SHOW(cudaFree(managed));
}

static void registration() {
  int *plain = (int*)aligned_alloc(4096, 8192), *mapped = nullptr;
  for (int i = 0; i < 4; i++) plain[i] = 100 * i;
  SHOW(cudaHostUnregister(plain));
  SHOW(cudaHostRegister(plain, 0, 0));
  SHOW(cudaHostRegister(plain, 8192, cudaHostRegisterMapped));
  SHOW(cudaHostRegister(plain + 4, 16, 0));
  SHOW(cudaHostGetDevicePointer(&mapped, plain, 0));
  describe("registered", plain + 1);
  addTable<<<1, 4>>>(mapped);
  SHOW(cudaDeviceSynchronize());
  showAll("registered", plain, 4);
  SHOW(cudaHostUnregister(plain + 4));
  SHOW(cudaHostUnregister(plain));
  free(plain);
}

static void linearCopies() {
  int host[4] = {5, 6, 7, 8}, other[4], *device, *address = nullptr;
  size_t bytes = 0;
  cudaMalloc(&device, sizeof host);
  SHOW(cudaMemcpy(device, host, 17, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device + 1, 16, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(other, host, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(other, host, 16, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(host, device, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 16, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 16, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(other, device, 16, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(device + 2, device, 8, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device + 2, device, 8, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 16, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(nullptr, host, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, nullptr, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyKind(7)));
  SHOW(cudaMemset(device, 0, 17));
  SHOW(cudaMemset(other, 0, 4));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemcpyPeer(device, 0, device + 2, 0, 8));
  SHOW(cudaMemcpyPeer(device, 99, device + 2, 0, 8));

  SHOW(cudaMemcpyToSymbol(table, host, 8, 8));
  SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
  SHOW(cudaMemcpyToSymbol(table, host, 8, size_t(-4)));
  SHOW(cudaMemcpyToSymbol(table, host, 8, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyToSymbol(notASymbol, host, 4));
  SHOW(cudaMemcpyToSymbol(notASymbol, host, 0));
  SHOW(cudaMemcpyToSymbol("table", host, 4));
  SHOW(cudaMemcpyToSymbol(&table, host, 4));
  SHOW(cudaMemcpyToSymbol(device, host, 4));
  SHOW(cudaMemcpyToSymbolAsync(totals, host + 3, 4, 4));
  SHOW(cudaMemcpyFromSymbol(other, table, 16));
  showAll("table", other, 4);
  showAll("totals", totals, 2);
  SHOW(cudaGetSymbolSize(&bytes, table));
  VALUE(bytes);
  SHOW(cudaGetSymbolAddress((void**)&address, table));
  cudaMemcpy(other, address + 2, 8, cudaMemcpyDefault);
  showAll("through its address", other, 2);
}

static void boxes() {
  unsigned char host[2][3][4] = {};
  cudaPitchedPtr volume;
  cudaMalloc3D(&volume, make_cudaExtent(4, 3, 2));
  printf("pitch %zu, %zu by %zu\n", volume.pitch, volume.xsize, volume.ysize);
  SHOW(cudaMemset3D(volume, 1, make_cudaExtent(4, 3, 2)));
  SHOW(cudaMemset3D(volume, 2, make_cudaExtent(2, 2, 2)));
  SHOW(cudaMemset3D(volume, 2, make_cudaExtent(2, 4, 2)));
  SHOW(cudaMemset2D(volume.ptr, volume.pitch, 3, 1, 4));
  SHOW(cudaMemset2D(volume.ptr, 2, 3, 4, 2));
  SHOW(cudaMemset2D(volume.ptr, volume.pitch, 3, 4, 7));
  cudaMemcpy3DParms p = {};
  p.extent = make_cudaExtent(4, 3, 2);
  p.kind = cudaMemcpyDefault;
  SHOW(cudaMemcpy3D(&p));
  p.srcPtr = volume;
  p.dstPtr = make_cudaPitchedPtr(host, 4, 4, 3);
  SHOW(cudaMemcpy3D(&p));
  showAll("volume", &host[0][0][0], 24);
  p.dstPtr.pitch = 3;
  SHOW(cudaMemcpy3D(&p));
  p.dstPtr = make_cudaPitchedPtr(host, 4, 4, 2);
  SHOW(cudaMemcpy3D(&p));
  p.dstPtr.ysize = 3;
  p.srcPos.z = 1;
  SHOW(cudaMemcpy3D(&p));
  p.extent.depth = 0;
  SHOW(cudaMemcpy3D(&p));
  SHOW(cudaMemcpy3D(nullptr));
  SHOW(cudaMemcpy2D(host, 0, volume.ptr, 0, 4, 1, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy2D(host, 2, volume.ptr, 2, 4, 1, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy2D(host, 2, volume.ptr, 2, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy2D(host, 4, volume.ptr, volume.pitch, 2, 7, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy2D(host, 4, volume.ptr, volume.pitch, 4, 2, cudaMemcpyKind(7)));
  SHOW(cudaMemcpy2D(host[1], 1, host[0], 4, 1, 3, cudaMemcpyHostToHost));
  showAll("column", host[1][0], 4);
}

static void pools() {
  cudaStream_t stream;
  cudaMemPool_t pool, standard;
  cudaMemPoolProps properties = {};
  uint64_t value = 0;
  int* memory = nullptr;
  cudaStreamCreate(&stream);
  SHOW(cudaMemPoolCreate(&pool, &properties));
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  SHOW(cudaMemPoolCreate(&pool, &properties));
  SHOW(cudaMallocAsync(&memory, 0, stream));
  SHOW(cudaFreeAsync(nullptr, stream));
  SHOW(cudaMallocAsync(&memory, 4096, pool, stream));
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &value);
  VALUE(value);
  SHOW(cudaFreeAsync(memory, stream));
  cudaStreamSynchronize(stream);
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &value);
  VALUE(value);
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &value);
  VALUE(value);
  SHOW(cudaMemPoolDestroy(pool));
  SHOW(cudaDeviceGetDefaultMemPool(&standard, 0));
  SHOW(cudaMemPoolDestroy(standard));
  SHOW(cudaMallocAsync(&memory, 16, stream));
  SHOW(cudaFree(memory));
}

int main() {
  allocations();
  registration();
  linearCopies();
  boxes();
  pools();
}
