// link: --default-stream per-thread -lcuda
// Stream 0 is the thread's own in both APIs, and in the calls that a program looks up by name.
#include <cuda.h>

#include <atomic>
#include <cstdio>
#include <thread>

#define SHOW(...) printf("%s -> %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))

__global__ void increment(int* value) { ++*value; }

static std::atomic<bool> opened;
static void holdUp(void*) {
  while (!opened) std::this_thread::yield();
}

static bool meansOwnStream(void* getId) {
  unsigned long long found = 0, own = 1;
  ((CUresult (*)(CUstream, unsigned long long*))getId)(0, &found);
  cudaStreamGetId(cudaStreamPerThread, &own);
  return found == own;
}

template <class Call>
static void capture(const char* name, Call call) {
  cudaGraph_t graph = nullptr;
  size_t nodes = 0;
  cuStreamBeginCapture(0, CU_STREAM_CAPTURE_MODE_GLOBAL);
  const int result = call(), end = cuStreamEndCapture(0, &graph);
  if (graph != nullptr) cudaGraphGetNodes(graph, nullptr, &nodes);
  printf("captured %s: %d/%d, %zu nodes\n", name, result, end, nodes);
}

int main() {
  int *device, host = 0;
  cudaStream_t other;
  CUfunction function;
  cudaMalloc(&device, 2 * sizeof host);
  cudaStreamCreate(&other);
  cudaGetFuncBySymbol(&function, (const void*)increment);
  const CUdeviceptr address = (CUdeviceptr)device;
  void* arguments[] = {&device};
  const CUlaunchConfig config = {1, 1, 1, 1, 1, 1};
  cuLaunchKernelEx(&config, function, arguments, nullptr);
  cudaMemset(device, 0, sizeof host);
  cudaDeviceSynchronize();

  void* found;
  SHOW(meansOwnStream((void*)cuStreamGetId));
  for (const int flags : {0, 1, 2}) {
    cuGetProcAddress("cuStreamGetId", &found, 12000, flags, nullptr);
    printf("flags %d: %d", flags, meansOwnStream(found));
    cudaGetDriverEntryPointByVersion("cuStreamGetId", &found, 12000, flags);
    printf(" %d\n", meansOwnStream(found));
  }

  // With the legacy stream, these copies would wait for ever.
  cudaLaunchHostFunc(other, holdUp, nullptr);
  SHOW(cuMemsetD32(address, 5, 1));
  SHOW(cuLaunchKernelEx(&config, function, arguments, nullptr));
  SHOW(cuMemcpyDtoH(&host, address, sizeof host));
  printf("%d\n", host);
  opened = true;
  cudaDeviceSynchronize();

  // These do not involve the host, so they do not wait even for their own stream.
  opened = false;
  cudaLaunchHostFunc(0, holdUp, nullptr);
  SHOW(cudaMemset(device, 1, sizeof host));
  SHOW(cudaMemcpy(device + 1, device, sizeof host, cudaMemcpyDeviceToDevice));
  SHOW(cuStreamQuery(0));
  opened = true;
  cudaMemcpy(&host, device + 1, sizeof host, cudaMemcpyDeviceToHost);
  printf("%x\n", host);

  capture("launch", [&] { return cuLaunchKernelEx(&config, function, arguments, nullptr); });
  capture("fill", [&] { return cudaMemset(device, 0, sizeof host); });
  capture("copy on the device", [&] { return cuMemcpyDtoD(address + 4, address, 4); });
  capture("copy to the host", [&] { return cudaMemcpy(&host, device, 4, cudaMemcpyDefault); });
}
