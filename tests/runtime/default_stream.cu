// Built with the per-thread default stream, which does not wait for other streams.
#include <atomic>
#include <thread>

#include "expect.h"

__global__ void set(int* value) { *value = 1; }

static std::atomic<bool> opened{false};
static void holdUp(void*) {
  while (!opened) std::this_thread::yield();
}

int main() {
  int *device, host = 0;
  cudaStream_t other;
  cudaStreamCaptureStatus status;
  cudaGraph_t graph;
  size_t nodes = 0;
  OK(cudaMalloc(&device, sizeof host));
  OK(cudaStreamCreate(&other));

  // Only the per-thread stream can be captured, and launches and calls must both go to it.
  OK(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  set<<<1, 1>>>(device);
  OK(cudaMemsetAsync(device, 0, sizeof host));
  OK(cudaStreamIsCapturing(cudaStreamPerThread, &status));
  EXPECT(status == cudaStreamCaptureStatusActive);
  OK(cudaStreamEndCapture(0, &graph));
  OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  EXPECT(nodes == 2);

  // With the legacy stream, the blocking copy would wait for ever.
  OK(cudaLaunchHostFunc(other, holdUp, nullptr));
  set<<<1, 1>>>(device);
  OK(cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost));
  opened = true;
  printf("copied %d\n", host);
}
