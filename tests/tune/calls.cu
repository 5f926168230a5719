// Staged copies and the block cache behave as the driver's own calls do, errors included.
#include <cuda.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "../runtime/expect.h"

constexpr size_t kMiB = 1 << 20;

__global__ void write_late(volatile int* flag, long long delay) {
  for (const long long start = clock64(); clock64() - start < delay;) {
  }
  *flag = 1;
}

/// Gives up after a few seconds.
__global__ void await(volatile int* flag) {
  for (const long long start = clock64(); *flag == 0 && clock64() - start < 20'000'000'000;) {
  }
  *flag += 1;
}

__global__ void fault(int* nowhere) { *nowhere = 1; }

static char* allocate(size_t bytes) {
  char* block = nullptr;
  OK(cudaMalloc(&block, bytes));
  return block;
}

static void show(const char* what, cudaError_t result) {
  printf("%s: %s\n", what, cudaGetErrorName(result));
  cudaGetLastError();
}

static size_t residentBytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize();
}

static void copies() {
  constexpr size_t kBytes = 200 * kMiB;
  std::vector<char> sent(kBytes), received(kBytes);
  for (size_t i = 0; i < kBytes; i += 8) *(uint64_t*)&sent[i] = i * 0x9e3779b97f4a7c15;
  char* device = allocate(kBytes);
  // Staging shows only in the memory that it takes.
  OK(cudaMemset(device, 0, kBytes));
  OK(cudaDeviceSynchronize());
  const size_t before = residentBytes();
  OK(cudaMemcpy(device, sent.data(), kBytes, cudaMemcpyHostToDevice));
  fprintf(stderr, "tuned: %d\n", residentBytes() > before + 24 * kMiB);
  OK(cudaMemcpy(received.data(), device, kBytes, cudaMemcpyDeviceToHost));
  EXPECT(sent == received);

  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  std::mt19937 random(7);
  for (int round = 0; round < 6; round++) {
    const size_t bytes = 16 * kMiB + random() % (24 * kMiB);
    const size_t from = random() % kMiB, at = random() % kMiB + 1, to = random() % kMiB + 1;
    const cudaStream_t streams[] = {0, stream, cudaStreamPerThread};
    const cudaStream_t chosen = streams[round % 3];
    OK(cudaMemsetAsync(device, round, 42 * kMiB, chosen));
    OK(cudaMemcpyAsync(device + at, &sent[from], bytes, cudaMemcpyDefault, chosen));
    received[to - 1] = received[to + bytes + 2] = 99;
    OK(cudaMemcpyAsync(&received[to], device + at - 1, bytes + 2, cudaMemcpyDefault, chosen));
    OK(cudaStreamSynchronize(chosen));
    EXPECT(memcmp(&received[to + 1], &sent[from], bytes) == 0);
    EXPECT(received[to] == round && received[to + bytes + 1] == round);
    EXPECT(received[to - 1] == 99 && received[to + bytes + 2] == 99);
  }

  // Work in another blocking stream comes first, also when it writes the source.
  const auto mark = [](void* byte) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    *(char*)byte = 42;
  };
  OK(cudaLaunchHostFunc(stream, mark, sent.data()));
  OK(cudaMemcpy(device, sent.data(), 32 * kMiB, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(received.data(), device, 1, cudaMemcpyDeviceToHost));
  printf("source written by earlier work: %d\n", received[0]);

  std::thread other([&] {
    OK(cudaMemcpy(&received[100 * kMiB], device + 100 * kMiB, 50 * kMiB, cudaMemcpyDeviceToHost));
  });
  OK(cudaMemcpy(&received[150 * kMiB], device + 150 * kMiB, 50 * kMiB, cudaMemcpyDeviceToHost));
  other.join();
  EXPECT(memcmp(&received[100 * kMiB], &sent[100 * kMiB], 100 * kMiB) == 0);

  show("past the end", cudaMemcpy(device + 1, sent.data(), kBytes, cudaMemcpyHostToDevice));
  show("from null", cudaMemcpy(device, nullptr, kBytes, cudaMemcpyHostToDevice));
  show("wrong way", cudaMemcpy(received.data(), device, kBytes, cudaMemcpyHostToDevice));

  int devices = 0;
  cudaStream_t foreign;
  OK(cudaGetDeviceCount(&devices));
  OK(cudaSetDevice(devices - 1));
  OK(cudaStreamCreate(&foreign));
  OK(cudaSetDevice(0));
  OK(cudaMemcpyAsync(&received[1], device, 16 * kMiB, cudaMemcpyDeviceToHost, foreign));
  OK(cudaStreamSynchronize(foreign));
  EXPECT(memcmp(&received[1], sent.data(), 16 * kMiB) == 0);

  cudaGraph_t graph;
  size_t nodes = 0;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaMemcpyAsync(device, sent.data(), kBytes, cudaMemcpyHostToDevice, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  printf("nodes of a captured copy: %zu\n", nodes);

  OK(cudaDeviceReset());
  device = allocate(kBytes);
  OK(cudaMemcpy(device, sent.data(), kBytes, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(received.data(), device, kBytes, cudaMemcpyDeviceToHost));
  EXPECT(sent == received);
}

static bool isAllocated(const void* pointer) {
  CUdeviceptr base;
  size_t bytes;
  return cuMemGetAddressRange(&base, &bytes, (CUdeviceptr)pointer) == CUDA_SUCCESS;
}

static void frees() {
  char *block = allocate(8 * kMiB), byte = 0;
  int* flag;
  OK(cudaMallocHost(&flag, sizeof(int)));
  *flag = 0;
  write_late<<<1, 1>>>(flag, 20'000'000);
  OK(cudaFree(block));
  printf("freeing waits: %d\n", *flag);
  fprintf(stderr, "tuned: %d\n", isAllocated(block));
  show("second free", cudaFree(block));

  OK(cudaFree(block = allocate(8 * kMiB)));
  show("copy to freed", cudaMemcpy(block + 5, &byte, 1, cudaMemcpyHostToDevice));
  OK(cudaFree(block = allocate(8 * kMiB)));
  show("fill of freed", cudaMemset(block, 0, 4));
  OK(cudaFree(block = allocate(8 * kMiB)));
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, block));
  printf("type of freed: %d\n", attributes.type);

  block = allocate(8 * kMiB);
  show("free of a middle", cudaFree(block + 256));
  EXPECT(cuMemFree((CUdeviceptr)block) == CUDA_SUCCESS);
  show("free after the driver's", cudaFree(block));

  size_t before, after, total;
  OK(cudaMemGetInfo(&before, &total));
  OK(cudaFree(allocate(64 * kMiB)));
  OK(cudaMemGetInfo(&after, &total));
  printf("memory lost: %zu\n", before - after);

  OK(cudaFree(allocate(64 * kMiB)));
  *flag = 0;
  await<<<1, 1>>>(flag);
  OK(cudaMemGetInfo(&after, &total));
  printf("asking waits: %d\n", __atomic_fetch_add(flag, 1, __ATOMIC_RELAXED));
  OK(cudaDeviceSynchronize());
  EXPECT(after + 4 * kMiB > before);

  OK(cudaFree(allocate(before / 32)));
  show("nearly all memory", cudaMalloc(&block, before - before / 64));
  OK(cudaPeekAtLastError());
  OK(cudaFree(block));

  OK(cudaFree(allocate(kMiB)));
  OK(cudaDeviceReset());
  OK(cudaMemset(allocate(kMiB), 0, kMiB));

  block = allocate(kMiB);
  OK(cudaFree(allocate(2 * kMiB)));
  fault<<<1, 1>>>(nullptr);
  show("free after a fault", cudaFree(block));
  show("allocation after a fault", cudaMalloc(&block, 2 * kMiB));
}

/// The calls that end caching must not wait either.
static void streams() {
  int* flag;
  OK(cudaMallocHost(&flag, sizeof(int)));
  char* block = allocate(8 * kMiB);
  OK(cudaFree(block));
  fprintf(stderr, "tuned: %d\n", isAllocated(block));
  *flag = 0;
  cudaStream_t busy, other;
  OK(cudaStreamCreate(&busy));
  await<<<1, 1, 0, busy>>>(flag);
  OK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  cudaGraph_t graph;
  size_t available, total;
  OK(cudaStreamBeginCapture(other, cudaStreamCaptureModeGlobal));
  OK(cudaMemGetInfo(&available, &total));
  OK(cudaStreamEndCapture(other, &graph));
  printf("capturing waits: %d\n", __atomic_fetch_add(flag, 1, __ATOMIC_RELAXED));
  OK(cudaDeviceSynchronize());
}

int main(int, char** words) {
  const std::string part = words[1];
  part == "copies" ? copies() : part == "frees" ? frees() : streams();
}
