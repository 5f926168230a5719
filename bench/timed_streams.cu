// Like timed_kernels.cu, for what lies between kernels: copies, streams, graphs, managed memory and
// libraries. The host's clock times these.
#include <cublas_v2.h>
#include <cufft.h>

#include <cstring>
#include <string>
#include <vector>

#include "stopwatch.h"

constexpr int M = 1 << 20, kCount = 8 * M, kStreams = 4;
constexpr size_t kBytes = kCount * sizeof(float);

template <class... Steps>
void show(const std::string& name, Steps... steps) {
  printf("%s %.1f\n", name.c_str(), 1e6 * secondsOnHost(steps...));
}

float *onDevice, *second, *pinned;
cudaStream_t streams[kStreams];

__global__ void work(float* data, int rounds) {
  float& own = data[blockIdx.x * blockDim.x + threadIdx.x];
  float value = own;
  for (int round = 0; round < rounds; ++round) value = value * 0.5f + 1;
  own = value;
}

void launch(float* data, int count, int rounds, cudaStream_t stream = 0) {
  work<<<count / 256, 256, 0, stream>>>(data, rounds);
}

void copy(void* to, const void* from, size_t bytes, cudaStream_t stream = 0) {
  cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
}

void showCopies() {
  std::vector<float> pageable(kCount, 1);
  for (size_t bytes : {4096, 256 << 10, 8 * M}) {
    const std::string size = std::to_string(bytes);
    show("up-" + size + "/pageable", [&] { copy(onDevice, pageable.data(), bytes); });
    show("up-" + size + "/pinned", [&] { copy(onDevice, pinned, bytes); });
    show("down-" + size + "/pageable", [&] { copy(pageable.data(), onDevice, bytes); });
    show("down-" + size + "/pinned", [&] { copy(pinned, onDevice, bytes); });
  }
  show("within/copy", [] { copy(second, onDevice, kBytes); });
  show("within/fill", [] { cudaMemset(second, 0, kBytes); });
  for (int ways : {1, 2}) {
    show("both-ways/" + std::to_string(ways), [=] {
      copy(onDevice, pinned, kBytes / 2, streams[0]);
      copy(pinned + kCount / 2, second, kBytes / 2, streams[ways - 1]);
    });
  }
}

void showStreams() {
  for (int used : {1, kStreams}) {
    show("pipeline/" + std::to_string(used), [=] {
      constexpr int kPart = kCount / 8;
      for (int i = 0; i < 8; ++i) {
        copy(onDevice + i * kPart, pinned + i * kPart, kBytes / 8, streams[i % used]);
        launch(onDevice + i * kPart, kPart, 500, streams[i % used]);
        copy(pinned + i * kPart, onDevice + i * kPart, kBytes / 8, streams[i % used]);
      }
    });
    show("small-kernels/" + std::to_string(used), [=] {
      for (int i = 0; i < 4; ++i) launch(onDevice + i * M, 1024, 50000, streams[i % used]);
    });
    show("large-kernels/" + std::to_string(used), [=] {
      for (int i = 0; i < 4; ++i) launch(onDevice + i * M, M, 500, streams[i % used]);
    });
  }
  const auto chain = [] {
    for (int i = 0; i < 200; ++i) launch(onDevice, 4096, 1, streams[0]);
  };
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
  chain();
  cudaStreamEndCapture(streams[0], &graph);
  cudaGraphInstantiate(&ready, graph);
  show("chain/launches", chain);
  show("chain/graph", [=] { cudaGraphLaunch(ready, streams[0]); });
  show("chain/waiting", [] {
    for (int i = 0; i < 200; ++i) launch(onDevice, 4096, 1), cudaDeviceSynchronize();
  });
}

void showPlaces() {
  float* managed;
  cudaMallocManaged(&managed, kBytes);
  const auto touch = [=] { memset(managed, 0, kBytes); };
  show("place/device", [] { launch(onDevice, kCount, 1); });
  show("place/zero-copy", [] { launch(pinned, kCount, 1); });
  show("place/faults", [=] { launch(managed, kCount, 1); }, touch);
  show(
      "place/prefetch",
      [=] {
        cudaMemPrefetchAsync(managed, kBytes, {cudaMemLocationTypeDevice, 0}, 0);
        launch(managed, kCount, 1);
      },
      touch);
  show("resident/managed", [=] { launch(managed, kCount, 1); });
  show("small-faults/managed", [=] { launch(managed, M / 4, 1); }, touch);
  show("back-and-forth/managed", [=] {
    for (int i = 0; i < 20; ++i) launch(managed, 1024, 1), cudaDeviceSynchronize(), ++managed[0];
  });
  show("allocate/plain", [] {
    void* memory;
    for (int i = 0; i < 10; ++i) cudaMalloc(&memory, 16 * M), cudaFree(memory);
  });
}

void showLibraries() {
  cublasHandle_t handle;
  cublasCreate(&handle);
  const float one = 1, zero = 0;
  for (int n : {128, 512, 1024}) {
    show("sgemm/" + std::to_string(n), [&] {
      cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, onDevice, n, onDevice, n, &zero,
                  second, n);
    });
  }
  show("sgemv/2048", [&] {
    cublasSgemv(handle, CUBLAS_OP_N, 2048, 2048, &one, onDevice, 2048, onDevice, 1, &zero, second,
                1);
  });
  show("saxpy/large", [&] { cublasSaxpy(handle, kCount, &one, onDevice, 1, second, 1); });
  float result;
  show("sdot/large", [&] { cublasSdot(handle, kCount, onDevice, 1, second, 1, &result); });
  cufftHandle plan;
  cufftPlan1d(&plan, 1024, CUFFT_C2C, 2048);
  show("fft/batch",
       [&] { cufftExecC2C(plan, (cufftComplex*)onDevice, (cufftComplex*)second, CUFFT_FORWARD); });
}

int main(int count, char** arguments) {
  if (count > 1) timedRuns = atoi(arguments[1]);
  cudaMalloc(&onDevice, kBytes);
  cudaMalloc(&second, kBytes);
  cudaMallocHost(&pinned, kBytes);
  memset(pinned, 0, kBytes);
  cudaMemset(onDevice, 0, kBytes);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  showCopies();
  showStreams();
  showPlaces();
  showLibraries();
}
