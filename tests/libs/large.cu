// Sizes at which the threads share a call, against plain loops; and calls in streams and graphs.
// Prints the name of each check that fails.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufftXt.h>
#include <curand_kernel.h>

#include <complex>
#include <cstdio>
#include <random>
#include <vector>

#define EXPECT(...) ((__VA_ARGS__) ? void() : void(printf("line %d: %s\n", __LINE__, #__VA_ARGS__)))

using Complex = std::complex<double>;
static cublasHandle_t blas;
static std::mt19937 choices(1);
static const float one = 1, zero = 0;

/// Small whole numbers, whose sums are exact.
template <class T>
T* filled(size_t count) {
  T* data;
  cudaMallocManaged(&data, count * sizeof(T));
  for (size_t i = 0; i < count; ++i) data[i] = T(float(choices() % 5) - 2);
  return data;
}

template <class T>
void products(cudaDataType type) {
  for (int round = 0; round < 12; ++round) {
    const int sizes[] = {1, 17, 130, 1100}, ld = 1103, count = 1 + round % 2;
    const int m = sizes[round % 4], n = sizes[round / 4], k = m * n > 20000 ? 9 : 1050;
    const auto opA = cublasOperation_t(choices() % 2), opB = cublasOperation_t(choices() % 2);
    static T *a = filled<T>(ld * ld + 1), *b = filled<T>(ld * ld);
    float* c = filled<float>(2 * ld * n);
    const std::vector<float> before(c, c + 2 * ld * n);
    cublasGemmStridedBatchedEx(blas, opA, opB, m, n, k, &one, a, type, ld, 1, b, type, ld, 0, &one,
                               c, CUDA_R_32F, ld, ld * n, count, CUBLAS_COMPUTE_32F,
                               CUBLAS_GEMM_DEFAULT);
    cudaDeviceSynchronize();
    for (int sample = 0; sample < 60; ++sample) {
      const int i = sample < 2 ? m - sample : choices() % m, j = sample < 2 ? n - 1 : choices() % n,
                item = choices() % 2;
      float sum = before[(item * n + j) * ld + i];
      for (int l = 0; l < k && i < m && item < count; ++l)
        sum += float(a[item + (opA ? l + i * ld : i + l * ld)]) *
               float(b[opB ? j + l * ld : l + j * ld]);
      EXPECT(c[(item * n + j) * ld + i] == sum);
    }
    cudaFree(c);
  }
}

void trianglesAndVectors() {
  const int n = 401, k = 5, length = 100003;
  float *a = filled<float>(n * n), *c = filled<float>(n * n), *d = filled<float>(n * n);
  const std::vector<float> before(c, c + n * n);
  for (const auto fill : {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER}) {
    std::copy(before.begin(), before.end(), c);
    cublasSsyrk(blas, fill, CUBLAS_OP_N, n, k, &one, a, n, &zero, c, n);
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, n, n, k, &one, a, n, a, n, &zero, d, n);
    cudaDeviceSynchronize();
    int wrong = 0;
    for (int i = 0; i < n * n; ++i)
      wrong += c[i] != ((fill ? i % n <= i / n : i % n >= i / n) ? d[i] : before[i]);
    EXPECT(wrong == 0);
  }
  for (const auto side : {CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT}) {
    const int rows = side ? n : k, columns = side ? k : n;
    std::copy(before.begin(), before.end(), d);
    cublasStrmm(blas, side, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T, CUBLAS_DIAG_UNIT, rows, columns,
                &one, a, n, d, n, d, n);
    cublasStrsm(blas, side, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T, CUBLAS_DIAG_UNIT, rows, columns,
                &one, a, n, d, n);
    cudaDeviceSynchronize();
    EXPECT(std::equal(before.begin(), before.end(), d));
  }
  cublasSgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, n, n, &one, a, n, &one, d, n, d, n);
  cudaDeviceSynchronize();
  EXPECT(d[300 + 200 * n] == a[200 + 300 * n] + before[300 + 200 * n]);

  float dot, sum = 0;
  int largest;
  a[70000] = a[90000] = -9;
  for (int i = 0; i < length; ++i) sum += a[i] * c[length - 1 - i];
  cublasSdot(blas, length, a, 1, c, -1, &dot);
  cublasIsamax(blas, length, a, 1, &largest);
  EXPECT(dot == sum && largest == 70001);
  std::fill_n(a, 70001, NAN);
  cublasIsamax(blas, length, a, 1, &largest);
  EXPECT(largest == 90001);
}

void transforms() {
  for (const int n : {20000, 10007}) {
    Complex *in = filled<Complex>(2 * n), *out = filled<Complex>(2 * n);
    cufftHandle plan;
    cufftPlan2d(&plan, 2, n, CUFFT_Z2Z);
    cufftXtExec(plan, in, out, CUFFT_FORWARD);
    cudaDeviceSynchronize();
    const long frequency = n - 77;
    Complex sum;
    for (int i = 0; i < n; ++i)
      sum += (in[i] - in[n + i]) * std::polar(1., -2 * M_PI * (i * frequency % n) / n);
    EXPECT(std::abs(out[n + frequency] - sum) < 1e-9);
    cufftDestroy(plan);
  }
}

/// In place with two layouts, each transform overwrites the input of another.
void overlappingTransforms() {
  long long n = 4;
  __half* data = filled<__half>(24);
  const std::vector<float> before(data, data + 24);
  cufftHandle plan;
  size_t bytes;
  cufftCreate(&plan);
  cufftXtMakePlanMany(plan, 1, &n, &n, 1, 4, CUDA_C_16F, &n, 3, 1, CUDA_C_16F, 3, &bytes,
                      CUDA_C_16F);
  cufftXtExec(plan, data, data, CUFFT_INVERSE);
  cudaDeviceSynchronize();
  for (int i = 0; i < 3; ++i)
    EXPECT(float(data[2 * i]) ==
           before[8 * i] + before[8 * i + 2] + before[8 * i + 4] + before[8 * i + 6]);
}

/// For the numbers that are not NVIDIA's.
void distributions() {
  const int count = 20001;
  unsigned* counts = filled<unsigned>(count);
  for (const auto type :
       {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_PSEUDO_MT19937}) {
    for (const double mean : {3., 300., 30000.}) {
      curandGenerator_t generator;
      curandCreateGenerator(&generator, type);
      curandGeneratePoisson(generator, counts, count, mean);
      curandDestroyGenerator(generator);
      cudaDeviceSynchronize();
      double sum = 0, squares = 0;
      for (int i = 0; i < count; ++i)
        sum += counts[i] - mean, squares += (counts[i] - mean) * (counts[i] - mean);
      EXPECT(fabs(sum) < 4 * sqrt(mean * count) && fabs(squares / count / mean - 1) < 0.05);
    }
  }
}

__global__ void increment(float* x) { x[threadIdx.x] += 1; }

void streamsAndGraphs() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cublasSetStream(blas, stream);
  float *x = filled<float>(4), factor = 2;
  std::fill_n(x, 4, 1);
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  increment<<<1, 2, 0, stream>>>(x);
  cublasSscal(blas, 2, &factor, x, 1);
  cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
  cublasSasum(blas, 2, x, 1, x + 2);
  cudaStreamEndCapture(stream, &graph);
  factor = 100;
  EXPECT(x[0] == 1);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, stream);
  cudaGraphLaunch(executable, stream);
  cublasSaxpy(blas, 1, x + 2, x, 1, x + 3, 1);
  cudaStreamSynchronize(stream);
  EXPECT(x[0] == 10 && x[2] == 20 && x[3] == 201);
}

int main() {
  cublasCreate(&blas);
  products<float>(CUDA_R_32F);
  products<__nv_bfloat16>(CUDA_R_16BF);
  trianglesAndVectors();
  transforms();
  overlappingTransforms();
  distributions();
  streamsAndGraphs();
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  printf("done\n");
}
