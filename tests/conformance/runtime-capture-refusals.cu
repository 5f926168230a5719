// link: -lcuda
// Which calls a capture forbids. Each line gives the call's result and then that of the capture's
// end: in global mode, in relaxed mode, and in global mode with a stream that blocks.
#include <cuda.h>

#include <cstdio>
#include <functional>

static cudaStream_t captured;

__device__ int variable;
__global__ void nothing() {}

static void during(const char* name, const std::function<int()>& call) {
  printf("%s:", name);
  for (int round = 0; round < 3; round++) {
    cudaGraph_t graph = nullptr;
    cudaStreamCreateWithFlags(&captured, round == 2 ? cudaStreamDefault : cudaStreamNonBlocking);
    cudaStreamBeginCapture(captured,
                           round == 1 ? cudaStreamCaptureModeRelaxed : cudaStreamCaptureModeGlobal);
    nothing<<<1, 1, 0, captured>>>();
    const int result = call();
    printf(" %d/%d", result, (int)cudaStreamEndCapture(captured, &graph));
    if (graph != nullptr) cudaGraphDestroy(graph);
    cudaStreamDestroy(captured);
    cudaDeviceSynchronize();
    cudaGetLastError();
  }
  printf("\n");
}
#define DURING(...) during(#__VA_ARGS__, [&] { return (int)(__VA_ARGS__); })

int main() {
  cudaStream_t other;
  cudaEvent_t done, fresh;
  cudaGraph_t empty;
  cudaGraphExec_t exec, second;
  cudaMemPool_t pool;
  cudaArray_t array, doomed;
  cudaMipmappedArray_t mipmap;
  cudaTextureObject_t texture, spare;
  cudaSurfaceObject_t surface;
  cudaStreamCaptureStatus status;
  CUcontext context;
  int *device, *managed, number = 0;
  unsigned flags;
  unsigned long long id;
  void* more;
  size_t bytes;
  float time;
  alignas(4096) static char page[4096];
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  const cudaMemLocation here = {cudaMemLocationTypeDevice, 0};
  cudaResourceDesc resource = {cudaResourceTypeArray};
  const cudaTextureDesc sampling = {};
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaEventCreate(&done);
  cudaEventCreate(&fresh);
  cudaMalloc(&device, 256);
  cudaMallocManaged(&managed, 4096);
  cudaMallocArray(&array, &format, 16, 16, cudaArraySurfaceLoadStore);
  cudaMallocArray(&doomed, &format, 16, 16);
  resource.res.array.array = array;
  cudaCreateTextureObject(&spare, &resource, &sampling, nullptr);
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaGraphCreate(&empty, 0);
  cudaGraphInstantiate(&exec, empty);
  nothing<<<1, 1, 0, other>>>();
  cudaEventRecord(done, other);
  cudaDeviceSynchronize();

  DURING(cudaStreamSynchronize(other));
  DURING(cudaStreamSynchronize(0));
  DURING(cudaStreamQuery(other));
  DURING(cudaStreamQuery(0));
  DURING(cudaEventSynchronize(done));
  DURING(cudaEventQuery(fresh));
  DURING(cudaEventElapsedTime(&time, done, done));
  DURING(cudaDeviceSynchronize());
  DURING(cudaMalloc(&more, 0));
  DURING(cudaMalloc(&more, 256));
  DURING(cudaMallocAsync(&more, 256, other));
  DURING(cudaMallocAsync(&more, 256, 0));
  DURING(cudaMallocAsync(&more, 0, other));
  DURING(cudaFreeAsync(nullptr, other));
  DURING(cudaFreeAsync(device, captured));
  DURING(cudaFree(nullptr));
  DURING(cuMemFree(0));
  DURING(cudaFreeHost(nullptr));
  DURING(cuMemFreeHost(nullptr));
  DURING(cudaHostRegister(page, sizeof page, 0) ?: cudaHostUnregister(page));
  DURING(cudaHostUnregister(page));
  DURING(cudaMallocMipmappedArray(&mipmap, &format, {16, 16, 0}, 2));
  DURING(cudaFreeArray(nullptr));
  DURING(cudaFreeArray(doomed) ?: cudaMallocArray(&doomed, &format, 16, 16));
  DURING(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  DURING(cudaDestroyTextureObject(spare)
             ?: cudaCreateTextureObject(&spare, &resource, &sampling, 0));
  DURING(cudaCreateSurfaceObject(&surface, &resource));
  DURING(cudaMemPoolTrimTo(pool, 0));
  DURING(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 20));
  DURING(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  DURING(cudaMemAdvise(managed, 4096, cudaMemAdviseSetReadMostly, here));
  DURING(cudaMemGetInfo(&bytes, &bytes));
  DURING(cudaMemcpy(&number, device, sizeof number, cudaMemcpyDeviceToHost));
  DURING(cudaMemset(device, 0, sizeof number));
  DURING(cudaMemcpyToSymbol(variable, &number, sizeof number));
  DURING(cudaGraphInstantiate(&second, empty));
  DURING(cudaGraphUpload(exec, other));
  DURING(cudaGraphUpload(exec, captured));
  DURING(cudaGraphLaunch(exec, other));
  DURING(cudaGraphLaunch(exec, 0));
  DURING(cudaMemPrefetchAsync(managed, 4096, here, 0, other));
  DURING(cudaMemPrefetchAsync(managed, 4096, here, 0, captured));
  DURING(cudaMemPrefetchAsync(managed, 4096, here, 0, 0));
  DURING(cudaStreamAttachMemAsync(captured, managed));
  DURING(cudaStreamAddCallback(0, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
  DURING(cudaStreamGetFlags(captured, &flags));
  DURING(cudaStreamGetFlags(0, &flags));
  DURING(cudaStreamGetId(captured, &id));
  DURING(cudaStreamGetDevice(captured, &number));
  DURING(cuStreamGetCtx(captured, &context));
  DURING(cudaStreamGetPriority(captured, &number));
  DURING(cudaStreamIsCapturing(0, &status));
  DURING(cudaStreamWaitEvent(0, done));
  DURING(cudaEventRecord(fresh, 0));
}
