// One side of bench/libraries: times a product through cuBLAS, or with -DDIRECT through OpenBLAS.
// Prints the best GFLOP/s, the busy cores, the process's threads and one element of the result.
#include <chrono>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <vector>

#ifdef DIRECT
#include <cblas.h>
#else
#include <cublas_v2.h>

__global__ void halve(float* c, int n) { c[blockIdx.x * n + threadIdx.x] /= 2; }
#endif

int main(int, char** words) {
  const int n = atoi(words[1]), rounds = atoi(words[2]);
  std::vector<float> a(size_t(n) * n), c(a.size());
  for (size_t i = 0; i < a.size(); ++i) a[i] = i % 7 - 3.f;
#ifdef DIRECT
  const auto multiply = [&] {
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data(), n, a.data(), n, 0,
                c.data(), n);
  };
  const auto between = [] {};
#else
  float *deviceA, *deviceC;
  const float one = 1, zero = 0;
  cublasHandle_t blas;
  cublasCreate(&blas);
  cudaMalloc(&deviceA, a.size() * sizeof(float));
  cudaMalloc(&deviceC, a.size() * sizeof(float));
  cublasSetMatrix(n, n, sizeof(float), a.data(), n, deviceA, n);
  const auto multiply = [&] {
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, deviceA, n, deviceA, n, &zero,
                deviceC, n);
    cudaDeviceSynchronize();
  };
  // The device's workers are awake when the product starts, as in a real program.
  const auto between = [&] {
    // clang-format off
    halve<<<n, 32>>>(deviceC, n);
    // clang-format on
    cudaDeviceSynchronize();
  };
#endif
  double best = 1e9, busy = 0;
  for (int round = 0; round <= rounds; ++round) {
    between();
    const clock_t used = clock();
    const auto start = std::chrono::steady_clock::now();
    multiply();
    const double seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (round != 0 && seconds < best)
      best = seconds, busy = double(clock() - used) / CLOCKS_PER_SEC / seconds;
  }
#ifndef DIRECT
  cublasGetMatrix(n, n, sizeof(float), deviceC, n, c.data(), n);
#endif
  const long threads = std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  printf("%f %f %ld %g\n", 2e-9 * n * n * n / best, busy, threads, c.back());
}
