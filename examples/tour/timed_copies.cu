#include <algorithm>
#include <cstdio>
#include <vector>

constexpr int kParts = 8, kCount = 1 << 20;
constexpr size_t kBytes = kCount * sizeof(float);

__global__ void work(float* data) {
  float& own = data[blockIdx.x * blockDim.x + threadIdx.x];
  for (int i = 0; i < 2000; ++i) own = own * 0.5f + 1;
}

void time(const char* name, const float* host, float* device, int streamCount) {
  std::vector<cudaStream_t> streams(streamCount);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  for (int part = 0; part < kParts; ++part) {
    cudaStream_t stream = streams[part % streamCount];
    int first = part * kCount;
    cudaMemcpyAsync(device + first, host + first, kBytes, cudaMemcpyHostToDevice, stream);
    work<<<kCount / 256, 256, 0, stream>>>(device + first);
  }
  cudaEventRecord(stop);  // In the default stream, it follows the work of the others.
  cudaEventSynchronize(stop);
  float milliseconds;
  cudaEventElapsedTime(&milliseconds, start, stop);
  printf("%-20s %.1f ms\n", name, milliseconds);
}

int main() {
  std::vector<float> pageable(kParts * kCount);
  float *pinned, *device;
  cudaMallocHost(&pinned, kParts * kBytes);
  cudaMalloc(&device, kParts * kBytes);
  std::copy(pageable.begin(), pageable.end(), pinned);
  time("pageable", pageable.data(), device, 1);
  time("pinned", pinned, device, 1);
  time("pinned, two streams", pinned, device, 2);
}
