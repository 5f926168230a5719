// D = alpha A B + beta C for a batch of matrices of any types, cut into tiles for the device's
// threads.
#pragma once

#include <optional>

#include "libs/cublas/call.h"

namespace lockstep::libs::blas {

/// Matrices of one shape.
struct Batch {
  Array array;
  Op op = CUBLAS_OP_N;
  std::vector<std::byte*> places;

  Batch() = default;
  Batch(const Reach& reach, const Array& each, Int count, Use use, Op operation = CUBLAS_OP_N)
      : array(each), op(operation), places(reach.findBatch(each, count, use)) {}

  Matrix operator[](Int item) const { return applied(op, array.viewAt(places[item])); }
};

struct Product {
  Array a, b, d;
  std::optional<Array> c;  ///< If it is not D.
  Op opA = CUBLAS_OP_N, opB = CUBLAS_OP_N;
  Int count = 1;
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;  ///< Matters if it allows less precision.
};

/// Changes a finished tile, which is still of the working type. Tiles start at multiples of 16.
using Epilogue = std::function<void(const Matrix& tile, Int item, Int row, Int column)>;

abi::Stage planProduct(const Reach& reach, const Product& product, Number alpha, Number beta,
                       Epilogue epilogue = nullptr);

/// The type of alpha and beta. Refuses a combination that NVIDIA's library does not have.
cudaDataType scalarTypeOf(cublasComputeType_t compute, cudaDataType a, cudaDataType b,
                          cudaDataType c);

/// C = alpha A + beta B, for one item. A term whose factor is zero is not read.
abi::Stage planSum(Number alpha, const Matrix& a, Number beta, const Matrix& b, const Matrix& c);

}  // namespace lockstep::libs::blas
