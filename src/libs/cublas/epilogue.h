// What cuBLASLt does beside a product: biases, activations and their gradients.
#pragma once

#include "libs/cublas/descriptors.h"
#include "libs/cublas/product.h"

namespace lockstep::libs::blas {

/// Refuses an epilogue that does not suit the product. `withPointers` also checks that it has just
/// the arrays that it needs.
void checkEpilogue(const Matmul& matmul, const Product& product, bool withPointers);

Stages planWithEpilogue(const Reach& reach, const Matmul& matmul, const Product& product,
                        Number alpha, Number beta);

}  // namespace lockstep::libs::blas
