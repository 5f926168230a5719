// A second process maps this one's allocations and pool memory, and signals through an event.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "show.h"

struct Handles {
  cudaIpcMemHandle_t first, second;
  cudaIpcEventHandle_t written;
  cudaMemPoolPtrExportData pooled;
};
constexpr int kPoolDescriptor = 400;

__global__ void scale(int* values, int factor) { values[threadIdx.x] *= factor; }

static int* filled(int* device, int start) {
  const int values[] = {start, start + 1, start + 2};
  cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice);
  return device;
}

static void showDevice(const char* label, const int* device) {
  int values[3] = {};
  cudaMemcpy(values, device, sizeof values, cudaMemcpyDeviceToHost);
  showAll(label, values, 3);
}

static int child() {
  Handles handles;
  int *first, *second, *pooled;
  cudaEvent_t written;
  cudaMemPool_t pool;
  if (fread(&handles, sizeof handles, 1, stdin) != 1) return 1;
  SHOW(cudaIpcOpenMemHandle((void**)&first, handles.first, cudaIpcMemLazyEnablePeerAccess));
  SHOW(cudaIpcOpenMemHandle((void**)&second, handles.second, cudaIpcMemLazyEnablePeerAccess));
  SHOW(cudaIpcOpenEventHandle(&written, handles.written));
  SHOW(cudaMemPoolImportFromShareableHandle(&pool, (void*)kPoolDescriptor,
                                            cudaMemHandleTypePosixFileDescriptor, 0));
  SHOW(cudaMemPoolImportPointer((void**)&pooled, pool, &handles.pooled));
  scale<<<1, 3>>>(first, 2);
  scale<<<1, 3>>>(second, 3);
  scale<<<1, 3>>>(pooled, 5);
  SHOW(cudaEventRecord(written));
  SHOW(cudaEventSynchronize(written));
  SHOW(cudaIpcCloseMemHandle(first));
  SHOW(cudaFreeAsync(pooled, 0));
  return cudaDeviceSynchronize();
}

int main(int count, char** arguments) {
  if (count > 1) return child();
  Handles handles;
  int *first, *second, *kept, *pooled, descriptor = -1, status = -1;
  cudaEvent_t written, ordinary;
  cudaMalloc(&first, 12);
  cudaMalloc(&kept, 12);
  cudaMalloc(&second, 3 << 20);
  filled(kept, 70);
  SHOW(cudaIpcGetMemHandle(&handles.first, filled(first, 1)));
  SHOW(cudaIpcGetMemHandle(&handles.second, second));
  filled(second, 10);
  SHOW(cudaIpcGetMemHandle(&handles.second, second));
  SHOW(cudaIpcOpenMemHandle((void**)&pooled, handles.first, cudaIpcMemLazyEnablePeerAccess));
  SHOW(cudaIpcCloseMemHandle(&status));
  cudaEventCreate(&ordinary);
  VALUE(cudaIpcGetEventHandle(&handles.written, ordinary) != cudaSuccess);
  cudaEventCreate(&written, cudaEventInterprocess | cudaEventDisableTiming);
  SHOW(cudaIpcGetEventHandle(&handles.written, written));

  cudaMemPool_t pool;
  const cudaMemPoolProps properties = {cudaMemAllocationTypePinned,
                                       cudaMemHandleTypePosixFileDescriptor,
                                       {cudaMemLocationTypeDevice, 0}};
  SHOW(cudaMemPoolCreate(&pool, &properties));
  cudaMallocAsync(&pooled, 12, pool, 0);
  SHOW(cudaMemPoolExportToShareableHandle(&descriptor, pool, properties.handleTypes, 0));
  SHOW(cudaMemPoolExportPointer(&handles.pooled, filled(pooled, 100)));
  cudaDeviceSynchronize();

  int ends[2];
  pid_t process;
  posix_spawn_file_actions_t actions;
  char* childArguments[] = {arguments[0], arguments[0], nullptr};
  if (pipe(ends) != 0 || write(ends[1], &handles, sizeof handles) < 0) return 1;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], 0);
  posix_spawn_file_actions_adddup2(&actions, descriptor, kPoolDescriptor);
  fflush(stdout);
  posix_spawn(&process, "/proc/self/exe", &actions, nullptr, childArguments, environ);
  waitpid(process, &status, 0);
  VALUE(status);
  SHOW(cudaStreamWaitEvent(0, written));
  showDevice("first", first);
  showDevice("second", second);
  showDevice("pooled", pooled);
  showDevice("kept", kept);
}
