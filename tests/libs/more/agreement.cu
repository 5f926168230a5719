// Seeded convolutions and sparse products, large enough to be shared among threads. A convolution
// takes one way in float and another in double, and all sums here are exact.
#include <cudnn.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <random>

#include "samples.h"

std::mt19937 chance(1);
int upTo(int most) { return 1 + chance() % most; }

template <class T>
std::vector<double> convolve(cudnnHandle_t cudnn, const std::vector<int>& sizes) {
  const int n = sizes[0], groups = sizes[1], c = sizes[2], k = groups * sizes[3],
            side = sizes[4] + 8, window = sizes[5];
  constexpr auto kType = sizeof(T) == 4 ? CUDNN_DATA_FLOAT : CUDNN_DATA_DOUBLE;
  cudnnTensorDescriptor_t in, out;
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t it;
  cudnnCreateTensorDescriptor(&in), cudnnCreateTensorDescriptor(&out),
      cudnnCreateFilterDescriptor(&filter), cudnnCreateConvolutionDescriptor(&it);
  MUST(cudnnSetTensor4dDescriptor(in, CUDNN_TENSOR_NCHW, kType, n, groups * c, side, side + 1));
  MUST(cudnnSetFilter4dDescriptor(filter, kType, CUDNN_TENSOR_NCHW, k, c, window, 2));
  MUST(cudnnSetConvolution2dDescriptor(it, sizes[6] - 1, 1, sizes[7], 1, sizes[8], 1,
                                       CUDNN_CROSS_CORRELATION, kType));
  MUST(cudnnSetConvolutionGroupCount(it, groups));
  int shape[4];
  MUST(cudnnGetConvolutionNdForwardOutputDim(it, in, filter, 4, shape));
  MUST(cudnnSetTensorNdDescriptorEx(out, CUDNN_TENSOR_NCHW, kType, 4, shape));
  const OnDevice<T> x = sample<T>(n * groups * c * side * (side + 1), 1),
                    w = sample<T>(k * c * window * 2, 2),
                    dy = sample<T>(n * k * shape[2] * shape[3], 3), y = dy, dx = x, dw = w;
  const T one = 1, zero = 0;
  MUST(cudnnConvolutionForward(cudnn, &one, in, x, filter, w, it, {}, nullptr, 0, &zero, out, y));
  MUST(cudnnConvolutionBackwardData(cudnn, &one, filter, w, out, dy, it, {}, nullptr, 0, &zero, in,
                                    dx));
  MUST(cudnnConvolutionBackwardFilter(cudnn, &one, in, x, out, dy, it, {}, nullptr, 0, &zero,
                                      filter, dw));
  std::vector<double> all;
  for (const std::vector<T>& part : {y.values(), dx.values(), dw.values()})
    all.insert(all.end(), part.begin(), part.end());
  return all;
}

bool multipliesRightly(cusparseHandle_t sparse) {
  const int m = upTo(3000), k = 10 + upTo(200), n = upTo(9);
  const bool byRows = chance() % 2;
  std::vector<int> offsets = {0}, columns;
  const std::vector<float> values = sample<float>(10 * m, chance()),
                           b = sample<float>(k * n, chance());
  std::vector<float> expected(m * n);
  for (int row = 0; row < m; offsets.push_back(columns.size()), ++row) {
    for (int left = upTo(10) - (row > 0); left > 0; --left) {
      const int column = columns.emplace_back(upTo(k) - 1);
      for (int j = 0; j < n; ++j)
        expected[byRows ? row * n + j : j * m + row] +=
            values[columns.size() - 1] * b[j * k + column];
    }
  }
  const OnDevice<int> starts = offsets, indices = columns;
  const OnDevice<float> entries = values, right = b, result = sample<float>(m * n, 1);
  cusparseSpMatDescr_t a;
  cusparseDnMatDescr_t x, y;
  MUST(cusparseCreateCsr(&a, m, k, columns.size(), starts, indices, entries, CUSPARSE_INDEX_32I,
                         CUSPARSE_INDEX_32I, {}, CUDA_R_32F));
  MUST(cusparseCreateDnMat(&x, k, n, k, right, CUDA_R_32F, CUSPARSE_ORDER_COL));
  MUST(cusparseCreateDnMat(&y, m, n, byRows ? n : m, result, CUDA_R_32F,
                           byRows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
  const float one = 1, zero = 0;
  MUST(cusparseSpMM(sparse, {}, {}, &one, a, x, &zero, y, CUDA_R_32F, {}, zeros<char>(4096)));
  return result.values() == expected;
}

/// Large enough for OpenBLAS's threads, which start and stop each time.
bool solvesRightly(cusolverDnHandle_t solver) {
  const int n = 400 + upTo(100);
  const std::vector<double> values = sample<double>(n * n, chance());
  const OnDevice<double> a = values, b = std::vector<double>(values.begin(), values.begin() + n);
  const OnDevice<int> pivots = zeros<int>(n), info = {0};
  MUST(cusolverDnDgetrf(solver, n, n, a, n, zeros<double>(n * n), pivots, info));
  MUST(cusolverDnDgetrs(solver, CUBLAS_OP_N, n, 1, a, n, pivots, b, n, info));
  double error = 0;
  for (int i = 0; const double x : b.values()) error += std::abs(x - (i++ == 0));
  return error < 1e-6;
}

int main() {
  cudnnHandle_t cudnn;
  cusparseHandle_t sparse;
  cusolverDnHandle_t solver;
  MUST(cudnnCreate(&cudnn));
  MUST(cusparseCreate(&sparse));
  MUST(cusolverDnCreate(&solver));
  int convolutions = 0, products = 0, systems = 0;
  for (int trial = 0; trial < 20; ++trial) {
    const std::vector<int> sizes = {upTo(3), upTo(3), upTo(20), upTo(20), upTo(40),
                                    upTo(4), upTo(3), upTo(3),  upTo(2)};
    convolutions += convolve<float>(cudnn, sizes) == convolve<double>(cudnn, sizes);
    products += multipliesRightly(sparse);
    systems += trial < 3 && solvesRightly(solver);
  }
  printf("%d convolutions, %d products, %d systems\n", convolutions, products, systems);
}
