// The host's side of the two matrix products, c = a b.
#pragma once

#ifdef WITH_PEERS
#include <cublas_v2.h>
#endif

#include "ladder.h"

/// Sums in double precision. A band of rows shares each pass over b, which spares the cache.
template <class T>
void multiplyOnHost(Matrix<T> a, Matrix<T> b, Matrix<T> c) {
  constexpr int kBand = 16;
  const std::vector<float> right(b.data, b.data + b.rows * b.pitch);
  parallelFor(ceilDiv(c.rows, kBand), [&](int band) {
    const int top = band * kBand, rows = std::min(+kBand, c.rows - top), cols = c.cols;
    std::vector<double> sums(rows * cols);
    for (int k = 0; k < a.cols; ++k) {
      for (int row = 0; row < rows; ++row) {
        const double left = a(top + row, k);
        for (int col = 0; col < cols; ++col)
          sums[row * cols + col] += left * right[k * b.pitch + col];
      }
    }
    for (int i = 0; i < rows * cols; ++i) c(top + i / cols, i % cols) = T(sums[i]);
  });
}

#ifdef WITH_PEERS
/// Sums in FP32, and does not round FP32 inputs to TF32. cuBLAS stores matrices column by column,
/// so it sees ours transposed, and b a in its terms is a b in ours.
template <class T>
void cublasAsPeer(Ladder<T>& ladder, Matrix<T> a, Matrix<T> b, Matrix<T> c, cudaDataType type) {
  const auto require = [](cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) fail("cuBLAS error %d", int(status));
  };
  cublasHandle_t handle;
  require(cublasCreate(&handle));
  const float one = 1, zero = 0;
  ladder.peer("cuBLAS", [&] {
    require(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, c.cols, c.rows, a.cols, &one, b.data,
                         type, b.pitch, a.data, type, a.pitch, &zero, c.data, type, c.pitch,
                         CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  });
  require(cublasDestroy(handle));
}
#endif
