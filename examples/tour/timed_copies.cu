#include <chrono>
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
  auto start = std::chrono::steady_clock::now();
  for (int part = 0; part < kParts; ++part) {
    cudaStream_t stream = streams[part % streamCount];
    int first = part * kCount;
    cudaMemcpyAsync(device + first, host + first, kBytes, cudaMemcpyHostToDevice, stream);
    work<<<kCount / 256, 256, 0, stream>>>(device + first);
  }
  cudaDeviceSynchronize();  // Without this wait, the clock would time only the calls.
  std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  printf("%-20s %.1f ms\n", name, took.count());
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
