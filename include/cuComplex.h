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

/* The underscores leave names such as `real` to programs' macros. */
#define LOCKSTEP_COMPLEX(Complex, Real, f)                                           \
  LOCKSTEP_INLINE Complex make_##Complex(Real _real, Real _imaginary) {              \
    Complex z = {_real, _imaginary};                                                 \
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
    Real _scale = fabs##f(b.x) + fabs##f(b.y);                                       \
    Complex _unit = make_##Complex(b.x / _scale, -b.y / _scale);                     \
    Complex _product = cuCmul##f(a, _unit);                                          \
    Real _divisor = b.x * _unit.x - b.y * _unit.y;                                   \
    return make_##Complex(_product.x / _divisor, _product.y / _divisor);             \
  }
LOCKSTEP_COMPLEX(cuFloatComplex, float, f)
LOCKSTEP_COMPLEX(cuDoubleComplex, double, )
#undef LOCKSTEP_COMPLEX

LOCKSTEP_INLINE cuComplex make_cuComplex(float _real, float _imaginary) {
  return make_cuFloatComplex(_real, _imaginary);
}
LOCKSTEP_INLINE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
  return make_cuDoubleComplex(z.x, z.y);
}
LOCKSTEP_INLINE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}
