// With two devices, a kernel reaches the other's memory only with permission. The argument names
// the way in which it tries.
#include <cstdio>
#include <string>

__managed__ int everywhere = 1;

__global__ void touch(int* const* cell) { everywhere += ++**cell; }

int main(int, char** words) {
  const std::string way = words[1];
  alignas(4096) static int pages[3][1024];
  int **cell, *own, *other;
  cudaMemPool_t pool;
  cudaSetDevice(1);
  cudaMalloc(&other, sizeof *other);
  cudaDeviceGetDefaultMemPool(&pool, 1);
  const cudaMemAccessDesc grant = {{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
  if (way == "granted-pool") cudaMemPoolSetAccess(pool, &grant, 1);
  if (way == "pool" || way == "granted-pool") cudaMallocAsync(&other, sizeof *other, 0);
  cudaMemset(other, 0, sizeof *other);
  cudaDeviceSynchronize();
  everywhere = 10;

  cudaSetDevice(0);
  cudaMalloc(&own, sizeof *own);
  cudaMemset(own, 0, sizeof *own);
  cudaMallocManaged(&cell, sizeof *cell);
  cudaHostRegister(pages[0], sizeof pages[0], 0);
  cudaHostRegister(pages[2], sizeof pages[2], 0);
  if (way == "enabled" || way == "disabled" || way == "pool") cudaDeviceEnablePeerAccess(1, 0);
  if (way == "disabled") cudaDeviceDisablePeerAccess(1);
  *cell = way == "own" ? own : way == "registered" ? pages[2] : way == "between" ? pages[1] : other;
  touch<<<1, 1>>>(cell);
  const cudaError_t status = cudaDeviceSynchronize();
  cudaSetDevice(1);
  printf("%s %d\n", cudaGetErrorName(status), everywhere);
}
