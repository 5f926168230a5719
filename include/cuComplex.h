/* Complex numbers as float2 and double2, for C and C++, host and device. */
#pragma once
#define CU_COMPLEX_H_

#ifndef __CUDACC_RTC__
#include <math.h>
#endif

#include "vector_types.h"

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

#define LOCKSTEP_COMPLEX(Complex, Real, f)                                           \
  LOCKSTEP_INLINE Complex make_##Complex(Real real, Real imaginary) {                \
    Complex z = {real, imaginary};                                                   \
    return z;                                                                        \
  }                                                                                  \
  LOCKSTEP_INLINE Real cuCreal##f(Complex z) { return z.x; }                         \
  LOCKSTEP_INLINE Real cuCimag##f(Complex z) { return z.y; }                         \
  LOCKSTEP_INLINE Real cuCabs##f(Complex z) { return hypot##f(z.x, z.y); }           \
  LOCKSTEP_INLINE Complex cuConj##f(Complex z) { return make_##Complex(z.x, -z.y); } \
  LOCKSTEP_INLINE Complex cuCadd##f(Complex a, Complex b) {                          \
    return make_##Complex(a.x + b.x, a.y + b.y);                                     \
  }                                                                                  \
  LOCKSTEP_INLINE Complex cuCsub##f(Complex a, Complex b) {                          \
    return make_##Complex(a.x - b.x, a.y - b.y);                                     \
  }                                                                                  \
  LOCKSTEP_INLINE Complex cuCmul##f(Complex a, Complex b) {                          \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);             \
  }                                                                                  \
  LOCKSTEP_INLINE Complex cuCfma##f(Complex a, Complex b, Complex c) {               \
    return make_##Complex(c.x + a.x * b.x - a.y * b.y, c.y + a.x * b.y + a.y * b.x); \
  }                                                                                  \
  /* Scaling b first keeps its squared length from overflowing. */                   \
  LOCKSTEP_INLINE Complex cuCdiv##f(Complex a, Complex b) {                          \
    Real scale = fabs##f(b.x) + fabs##f(b.y);                                        \
    Complex unit = make_##Complex(b.x / scale, -b.y / scale);                        \
    Complex product = cuCmul##f(a, unit);                                            \
    Real divisor = b.x * unit.x - b.y * unit.y;                                      \
    return make_##Complex(product.x / divisor, product.y / divisor);                 \
  }
LOCKSTEP_COMPLEX(cuFloatComplex, float, f)
LOCKSTEP_COMPLEX(cuDoubleComplex, double, )
#undef LOCKSTEP_COMPLEX

LOCKSTEP_INLINE cuComplex make_cuComplex(float real, float imaginary) {
  return make_cuFloatComplex(real, imaginary);
}
LOCKSTEP_INLINE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
  return make_cuDoubleComplex(z.x, z.y);
}
LOCKSTEP_INLINE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}
