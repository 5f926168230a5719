// Adds two vectors on the device, and checks the sum on the host.
//
//     ./lockstep run examples/vector-add.cu
#include <cstdio>
#include <cstdlib>
#include <vector>

// Each thread adds one pair. The last block may reach past the end.
__global__ void add(const float* a, const float* b, float* sum, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sum[i] = a[i] + b[i];
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

int main() {
  constexpr int kCount = 1000000;
  constexpr int kBlockSize = 256;
  constexpr size_t kBytes = kCount * sizeof(float);

  std::vector<float> a(kCount), b(kCount), sum(kCount);
  for (int i = 0; i < kCount; ++i) {
    a[i] = i;
    b[i] = 2 * i;
  }

  float *deviceA, *deviceB, *deviceSum;
  check(cudaMalloc(&deviceA, kBytes));
  check(cudaMalloc(&deviceB, kBytes));
  check(cudaMalloc(&deviceSum, kBytes));
  check(cudaMemcpy(deviceA, a.data(), kBytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(deviceB, b.data(), kBytes, cudaMemcpyHostToDevice));

  add<<<(kCount + kBlockSize - 1) / kBlockSize, kBlockSize>>>(deviceA, deviceB, deviceSum, kCount);
  check(cudaGetLastError());

  // The copy waits for the kernel.
  check(cudaMemcpy(sum.data(), deviceSum, kBytes, cudaMemcpyDeviceToHost));
  for (float* buffer : {deviceA, deviceB, deviceSum}) check(cudaFree(buffer));

  int right = 0;
  for (int i = 0; i < kCount; ++i) right += sum[i] == a[i] + b[i];
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("%d of %d sums are right, on %s\n", right, kCount, device.name);
  return right == kCount ? EXIT_SUCCESS : EXIT_FAILURE;
}
