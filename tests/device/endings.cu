// Each argument names one way in which a program meets a limit, or ends at a bad moment.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

__global__ void endless(volatile int* started, unsigned long long* rounds) {
  atomicAdd(rounds, 1);  // So that the checker has its finding before the host goes on.
  *started = 1;
  while (true) atomicAdd(rounds, 1);
}
__global__ void increment(int* values) { ++values[blockIdx.x * blockDim.x + threadIdx.x]; }
__global__ void allocate(size_t bytes, void** result) { *result = malloc(bytes); }

__device__ int (*volatile next)(int);
__device__ int forever(int depth) { return next(depth + 1) ^ depth; }
__global__ void recurse(int* out) {
  next = forever;
  *out = forever(0);
}

void show(cudaError_t error) { printf("%s\n", cudaGetErrorName(error)); }

void startEndlessKernel() {
  int* started;
  unsigned long long* rounds;
  cudaMallocHost(&started, sizeof *started);
  cudaMalloc(&rounds, sizeof *rounds);  // Left unwritten, for the checker to find.
  *started = 0;
  endless<<<8, 64>>>(started, rounds);
  while (*(volatile int*)started == 0) usleep(1000);
  puts("running");
  fflush(stdout);
}

void askForTooMuch(int* values) {
  size_t free, total, pitch;
  cudaMemGetInfo(&free, &total);
  void* memory;
  for (const size_t bytes : {2 * total, SIZE_MAX / 2, SIZE_MAX}) {
    show(cudaMalloc(&memory, bytes));
    show(cudaMallocManaged(&memory, bytes));
    show(cudaMallocHost(&memory, bytes));
    show(cudaMallocAsync(&memory, bytes, 0));
  }
  show(cudaMalloc(&memory, free + 1));
  show(cudaMallocPitch(&memory, &pitch, size_t{1} << 30, 1 << 20));
  show(cudaGetLastError());
  void* results[2];
  allocate<<<1, 1>>>(total, (void**)values);
  allocate<<<1, 1>>>(SIZE_MAX, (void**)values + 1);
  show(cudaMemcpy(results, values, sizeof results, cudaMemcpyDeviceToHost));
  printf("%d %d\n", results[0] == nullptr, results[1] == nullptr);
}

void shareMemory(int* values) {
  int* managed;
  cudaMallocManaged(&managed, 8 << 20);
  managed[5] = 41;
  increment<<<1, 32>>>(managed);
  cudaDeviceSynchronize();
  printf("%d\n", managed[5]);
  cudaIpcMemHandle_t handle;
  show(cudaIpcGetMemHandle(&handle, values));
}

void inChild(void (*work)()) {
  fflush(stdout);
  if (fork() == 0) work(), exit(5);
  int status = 0;
  wait(&status);
  printf("child %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
}

void useDevice() {
  int* values = nullptr;
  show(cudaMalloc(&values, 128));
  increment<<<1, 32>>>(values);
  show(cudaDeviceSynchronize());
}

int main(int, char** arguments) {
  const std::string way = arguments[1];
  if (way == "fork-first") inChild(useDevice);

  int* values;
  cudaMalloc(&values, 1 << 20);
  const auto queueWork = [&] {
    for (int i = 0; i < 500; ++i) increment<<<1024, 256>>>(values);
  };
  if (way == "recursion") recurse<<<2, 64>>>(values);
  if (way == "memory") askForTooMuch(values);
  if (way == "files") shareMemory(values);
  if (way == "handler") signal(SIGINT, [](int) { exit(4); });
  if (way == "interrupt" || way == "handler") startEndlessKernel();
  if (way == "exit") startEndlessKernel(), exit(3);
  if (way == "exit-queued") queueWork(), exit(3);
  if (way == "exit-compiling") increment<<<1, 17>>>(values), exit(3);
  if (way == "exit-in-callback") {
    cudaLaunchHostFunc(0, [](void*) { exit(3); }, nullptr);
  }
  if (way == "exit-beside-waiter") {
    startEndlessKernel();
    std::thread([] { usleep(20000), exit(3); }).detach();
  }
  if (way == "fork") queueWork(), inChild(useDevice);
  if (way == "fork-quietly") queueWork(), inChild([] {});
  show(cudaDeviceSynchronize());
}
