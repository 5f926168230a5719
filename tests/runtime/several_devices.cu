// Devices have their own memory, variables and errors, and reach each other only as peers.
#include <thread>
#include <vector>

#include "expect.h"

__device__ int launches;
__global__ void count(int* out) { *out = ++launches; }

static int fetch(const int* device) {
  int value = -1;
  OK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDefault));
  return value;
}

int main() {
  int devices = 0, current = -1, can = 0;
  OK(cudaGetDeviceCount(&devices));
  std::vector<int*> memory(devices);
  std::vector<std::thread> threads;
  for (int device = 0; device < devices; device++) {
    threads.emplace_back([&, device] {
      OK(cudaSetDevice(device));
      OK(cudaMalloc(&memory[device], sizeof(int)));
      for (int i = 0; i <= device; i++) count<<<1, 1>>>(memory[device]);
      EXPECT(fetch(memory[device]) == device + 1);
    });
  }
  for (std::thread& thread : threads) thread.join();
  OK(cudaGetDevice(&current));
  EXPECT(current == 0);

  const int last = devices - 1;
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, memory[last]));
  EXPECT(attributes.device == last);
  OK(cudaMemcpyPeer(memory[0], 0, memory[last], last, sizeof(int)));
  EXPECT(fetch(memory[0]) == devices);

  OK(cudaDeviceCanAccessPeer(&can, 0, last));
  EXPECT(can == 1);
  OK(cudaDeviceEnablePeerAccess(last, 0));
  EXPECT(cudaDeviceEnablePeerAccess(last, 0) == cudaErrorPeerAccessAlreadyEnabled);
  count<<<1, 1>>>(memory[last]);
  OK(cudaDeviceSynchronize());
  EXPECT(fetch(memory[last]) == 2);
  OK(cudaDeviceDisablePeerAccess(last));

  cudaStream_t stream;
  OK(cudaSetDevice(last));
  OK(cudaStreamCreate(&stream));
  OK(cudaSetDevice(0));
  OK(cudaStreamGetDevice(stream, &current));
  EXPECT(current == last);

  // A reset of one device leaves the others' variables alone.
  OK(cudaDeviceReset());
  OK(cudaSetDevice(last));
  count<<<1, 1, 0, stream>>>(memory[last]);
  EXPECT(fetch(memory[last]) == devices + 1);
  printf("%d devices\n", devices);
}
