// cublasSetVector, cublasGetMatrix and their kin: copies between host and device.
#pragma once

#include <optional>

#include "libs/cublas/call.h"

namespace lockstep::libs::blas {

enum class Direction { Set, Get };

/// Columns of `rows` elements. Without a stream the copy waits.
struct Transfer {
  Direction direction;
  Int rows, columns, elementBytes;
  const void* from;
  Int ldFrom;
  void* to;
  Int ldTo;
  std::optional<cudaStream_t> stream;

  void asVector() const;
  void asMatrix() const;
};

template <Direction direction>
void copyVector(Int n, Int bytes, const void* from, Int incFrom, void* to, Int incTo) {
  Transfer{direction, 1, n, bytes, from, incFrom, to, incTo}.asVector();
}
template <Direction direction>
void copyVectorAsync(Int n, Int bytes, const void* from, Int incFrom, void* to, Int incTo,
                     cudaStream_t stream) {
  Transfer{direction, 1, n, bytes, from, incFrom, to, incTo, stream}.asVector();
}
template <Direction direction>
void copyMatrix(Int rows, Int columns, Int bytes, const void* from, Int ldFrom, void* to,
                Int ldTo) {
  Transfer{direction, rows, columns, bytes, from, ldFrom, to, ldTo}.asMatrix();
}
template <Direction direction>
void copyMatrixAsync(Int rows, Int columns, Int bytes, const void* from, Int ldFrom, void* to,
                     Int ldTo, cudaStream_t stream) {
  Transfer{direction, rows, columns, bytes, from, ldFrom, to, ldTo, stream}.asMatrix();
}

}  // namespace lockstep::libs::blas
