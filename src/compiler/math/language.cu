// Functions that clang's generated code calls.
#include <cuda_runtime.h>

namespace {

template <class Real>
LOCKSTEP_DEVICE auto product(Real a, Real b, Real c, Real d) {
  return __builtin_complex(a * c - b * d, a * d + b * c);
}

/// Smith's method (1962), which avoids overflow in the divisor's squared length.
template <class Real>
LOCKSTEP_DEVICE auto quotient(Real a, Real b, Real c, Real d) {
  if (c == 0 && d == 0) return __builtin_complex(a / c, b / c);
  bool wide = fabs(c) >= fabs(d);
  Real ratio = wide ? d / c : c / d;
  Real x = wide ? 1 : ratio;
  Real y = wide ? ratio : 1;
  Real divisor = c * x + d * y;
  return __builtin_complex((a * x + b * y) / divisor, (b * x - a * y) / divisor);
}

}  // namespace

extern "C" {

__device__ void __cxa_pure_virtual() { __trap(); }

__device__ _Complex float __mulsc3(float a, float b, float c, float d) {
  return product(a, b, c, d);
}
__device__ _Complex double __muldc3(double a, double b, double c, double d) {
  return product(a, b, c, d);
}
__device__ _Complex float __divsc3(float a, float b, float c, float d) {
  return quotient(a, b, c, d);
}
__device__ _Complex double __divdc3(double a, double b, double c, double d) {
  return quotient(a, b, c, d);
}
}
