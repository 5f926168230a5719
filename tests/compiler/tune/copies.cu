// Staged copies behave as the driver's own calls do, errors included.
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "../../runtime/expect.h"

constexpr size_t kMiB = 1 << 20;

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

int main() {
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
