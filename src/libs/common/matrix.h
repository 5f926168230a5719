// Numbers of any of CUDA's data types, where the host can reach them.
#pragma once

#include <library_types.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace lockstep::libs {

/// Holds a value of any type.
using Number = std::complex<double>;

/// Zero for a type that no library here computes with.
int64_t bytesOf(cudaDataType type);
bool isComplex(cudaDataType type);
inline bool isEightBitFloat(cudaDataType type) {
  return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2;
}
/// The type of a complex number's parts. A real type is its own.
cudaDataType realTypeOf(cudaDataType type);
/// The one of BLAS's four types that holds this one's values exactly.
cudaDataType workingTypeOf(cudaDataType type);

/// A view. A vector is one column. Strides count elements, and may be zero or negative.
struct Matrix {
  std::byte* data = nullptr;
  cudaDataType type = CUDA_R_32F;
  int64_t rows = 1, columns = 1;
  int64_t rowStride = 1, columnStride = 1;
  bool isConjugated = false;

  std::byte* at(int64_t row, int64_t column) const {
    return data + (row * rowStride + column * columnStride) * bytesOf(type);
  }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data);
  }
  /// Cut short at the edges.
  Matrix block(int64_t row, int64_t column, int64_t blockRows, int64_t blockColumns) const;
  Matrix column(int64_t index) const { return block(0, index, rows, 1); }
  Matrix transposed() const;
  Matrix adjoint() const;
  Matrix movedTo(std::byte* place) const;
};

inline Matrix vectorOf(Number* numbers, int64_t count) {
  return {reinterpret_cast<std::byte*>(numbers), CUDA_C_64F, count};
}

/// Copies, rounding to nearest. Both have the shape of `to`.
void convert(const Matrix& from, const Matrix& to);
Number load(const void* place, cudaDataType type);
void store(void* place, cudaDataType type, Number value);

/// A packed matrix that owns its elements.
class Buffer : public Matrix {
 public:
  /// The elements start as zeros.
  Buffer(cudaDataType elementType, int64_t rowCount, int64_t columnCount);
  Buffer(cudaDataType elementType, const Matrix& source);

 private:
  Buffer(cudaDataType elementType, int64_t rowCount, int64_t columnCount, void* memory);

  std::shared_ptr<void> storage_;
};

/// Calls `visit` with a zero of the working type.
template <class Visit>
void withWorkingType(cudaDataType type, Visit visit) {
  // NOLINTBEGIN(bugprone-branch-clone): the types differ.
  switch (type) {
    case CUDA_R_32F: return visit(float());
    case CUDA_R_64F: return visit(double());
    case CUDA_C_32F: return visit(std::complex<float>());
    default: return visit(Number());
  }
  // NOLINTEND(bugprone-branch-clone)
}

/// A real type takes the real part.
template <class T>
T narrowed(Number number) {
  if constexpr (std::is_class_v<T>)
    return T(number);
  else
    return T(number.real());
}

/// Calls `visit(element, row, column)` throughout a matrix of a working type.
template <class Visit>
void forEachElement(const Matrix& matrix, Visit visit) {
  withWorkingType(matrix.type, [&]<class T>(T) {
    T* elements = matrix.as<T>();
    for (int64_t column = 0; column < matrix.columns; ++column) {
      for (int64_t row = 0; row < matrix.rows; ++row)
        visit(elements[row * matrix.rowStride + column * matrix.columnStride], row, column);
    }
  });
}

}  // namespace lockstep::libs
