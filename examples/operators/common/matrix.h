// What the kernels share: a view of a matrix, and accesses of 16 bytes.
#pragma once

#include <cuda_runtime.h>

__host__ __device__ constexpr int ceilDiv(int a, int b) { return (a + b - 1) / b; }

/// Stored row by row. As with cudaMallocPitch, rows are padded, here so that each starts at a
/// multiple of 16 bytes. An input's padding holds zeros, and an output's may be overwritten, so an
/// access of 16 bytes is safe whenever its first element is inside.
template <class T>
struct Matrix {
  T* data;
  int rows, cols;
  int pitch;  // Elements from one row to the next.

  __host__ __device__ T& operator()(int row, int col) const { return data[row * pitch + col]; }

  /// A negative index becomes a huge unsigned one, so one comparison tests both ends.
  __host__ __device__ bool contains(int row, int col) const {
    return unsigned(row) < unsigned(rows) && unsigned(col) < unsigned(cols);
  }
};

/// `first` and its successors as one wide value, such as a float4. The address must be a multiple
/// of that value's size.
template <class Wide, class T>
__device__ Wide& as(T& first) {
  return reinterpret_cast<Wide&>(first);
}

/// The element or wide value at (row, col), or zeros outside the matrix. __ldg promises that the
/// kernel does not write there, which lets the compiler start the load ahead of earlier stores.
template <class Wide, class T>
__device__ Wide loadOrZero(const Matrix<T>& matrix, int row, int col) {
  return matrix.contains(row, col) ? __ldg(&as<Wide>(matrix(row, col))) : Wide{};
}

template <class Wide, class T>
__device__ void storeIfInside(const Matrix<T>& matrix, int row, int col, Wide value) {
  if (matrix.contains(row, col)) as<Wide>(matrix(row, col)) = value;
}
