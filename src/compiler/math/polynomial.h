// Polynomials with constant coefficients.
#pragma once

#include <cuda_runtime.h>

namespace __lockstep::math {

template <class Real, int Terms>
struct Polynomial {
  Real coefficients[Terms];  // from the lowest degree

  LOCKSTEP_DEVICE Real operator()(Real x) const {
    Real sum = coefficients[Terms - 1];
#pragma unroll
    for (int i = Terms - 2; i >= 0; --i) sum = fma(sum, x, coefficients[i]);
    return sum;
  }
};

/// Stands for a polynomial in a precision that does not use it.
struct NotFitted {};

}  // namespace __lockstep::math
