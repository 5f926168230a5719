// The math functions of device code, generated from math_functions.def.
//
// Each row gives NAME(double), NAMEf(float) and NAME(float) as __device__ overloads of the C
// library's host functions. Functions that <cmath> writes with builtins that LLVM can expand, such
// as isnan, need no row: being constexpr, they are callable in kernels already.
#pragma once

#include "lockstep/device/float_intrinsics.h"
#include "lockstep/device/support.h"

// The table's `Real` is a macro for as long as the table is read.
#pragma push_macro("Real")
#undef Real

namespace __lockstep {
namespace math {

#define LOCKSTEP_DECLARE_BUILTIN(...)
#define LOCKSTEP_DECLARE_HEADER(...)
#define LOCKSTEP_DECLARE_LIBRARY(...) __attribute__((device)) __VA_ARGS__;
#define LOCKSTEP_DECLARE_FAST LOCKSTEP_DECLARE_LIBRARY
#define LOCKSTEP_DECLARE(Result, name, parameters, arguments, source) \
  LOCKSTEP_DECLARE_##source(Result name parameters)

#define Real float
#define LOCKSTEP_STANDARD LOCKSTEP_DECLARE
#define LOCKSTEP_EXTENSION LOCKSTEP_DECLARE
#include "lockstep/device/math_functions.def"
#undef Real
#define Real double
#define LOCKSTEP_STANDARD LOCKSTEP_DECLARE
#define LOCKSTEP_EXTENSION LOCKSTEP_DECLARE
#include "lockstep/device/math_functions.def"
#undef Real

__attribute__((device)) float generalPow(float x, float y);
__attribute__((device)) double generalPow(double x, double y);

/// The library reads the bits of its arguments, so -ftz must flush them before it sees them.
LOCKSTEP_DEVICE void flush() {}
template <class Other, class... Rest>
LOCKSTEP_DEVICE void flush(Other, Rest&... rest);
template <class... Rest>
LOCKSTEP_DEVICE void flush(float& x __attribute__((unused)), Rest&... rest) {
#ifdef __CUDA_FTZ
  const unsigned bits = __builtin_bit_cast(unsigned, x);
  if ((bits & 0x7f800000) == 0) x = __builtin_bit_cast(float, bits & 0x80000000);
#endif
  flush(rest...);
}
template <class Other, class... Rest>
LOCKSTEP_DEVICE void flush(Other, Rest&... rest) {
  flush(rest...);
}

template <class Real>
LOCKSTEP_DEVICE Real pow(Real x, Real y) {
#ifdef __USE_FAST_MATH__
  // Even a negative number's square is NaN there, unless nvcc computes it while it compiles.
  if (sizeof(Real) == sizeof(float) && !(__builtin_constant_p(x) && __builtin_constant_p(y))) {
    return __powf(x, y);
  }
#endif
  // pow(x, 2) is how many programs square a number. The product is correctly rounded.
  if (__builtin_constant_p(y) && y == 2) return x * x;
  flush(x, y);
  // With a whole power, a negative x need not take the way for rare arguments.
  if (__builtin_constant_p(y) && y > 0 && y < 1024 && y == int(y)) {
    const Real power = generalPow(Real(__builtin_fabs(x)), y);
    return int(y) % 2 == 0 ? power : Real(__builtin_copysign(power, x));
  }
  return generalPow(x, y);
}

template <class Real>
LOCKSTEP_DEVICE Real fdim(Real x, Real y) {
  return x <= y ? 0 : x - y;
}

LOCKSTEP_DEVICE float rsqrt(float x) { return approximateRsqrt(x); }
LOCKSTEP_DEVICE double rsqrt(double x) { return __nvvm_rsqrt_approx_d(x); }

LOCKSTEP_DEVICE long long llrint(float x) { return __float2ll_rn(x); }
LOCKSTEP_DEVICE long long llrint(double x) { return __double2ll_rn(x); }
template <class Real>
LOCKSTEP_DEVICE long lrint(Real x) {
  return llrint(x);
}
template <class Real>
LOCKSTEP_DEVICE long long llround(Real x) {
  return llrint(__builtin_elementwise_round(x));
}
template <class Real>
LOCKSTEP_DEVICE long lround(Real x) {
  return llround(x);
}

template <class Real>
LOCKSTEP_DEVICE Real scalbn(Real x, int exponent) {
  flush(x);
  return ldexp(x, exponent);
}
template <class Real>
LOCKSTEP_DEVICE Real scalbln(Real x, long exponent) {
  constexpr long beyondAnyRange = 1 << 20;
  return scalbn(x, int(exponent > beyondAnyRange    ? beyondAnyRange
                       : exponent < -beyondAnyRange ? -beyondAnyRange
                                                    : exponent));
}

}  // namespace math
}  // namespace __lockstep

#define LOCKSTEP_FLOAT_BUILTIN(name) __builtin_##name##f
#define LOCKSTEP_FLOAT_LIBRARY(name) __lockstep::math::name
#define LOCKSTEP_FLOAT_HEADER LOCKSTEP_FLOAT_LIBRARY
#define LOCKSTEP_FLUSH_LIBRARY __lockstep::math::flush
#define LOCKSTEP_FLUSH_HEADER(...)
#define LOCKSTEP_FLUSH_BUILTIN(...)
#ifdef __USE_FAST_MATH__
#define LOCKSTEP_FLOAT_FAST(name) __##name##f
#define LOCKSTEP_FLUSH_FAST(...)
#else
#define LOCKSTEP_FLOAT_FAST LOCKSTEP_FLOAT_LIBRARY
#define LOCKSTEP_FLUSH_FAST LOCKSTEP_FLUSH_LIBRARY
#endif
#define LOCKSTEP_DOUBLE_BUILTIN(name) __builtin_##name
#define LOCKSTEP_DOUBLE_LIBRARY LOCKSTEP_FLOAT_LIBRARY
#define LOCKSTEP_DOUBLE_HEADER LOCKSTEP_FLOAT_LIBRARY
#define LOCKSTEP_DOUBLE_FAST LOCKSTEP_FLOAT_LIBRARY

#define Real double
#define LOCKSTEP_EXTENSION(Result, name, parameters, arguments, source) \
  LOCKSTEP_DEVICE Result name parameters { return LOCKSTEP_DOUBLE_##source(name) arguments; }
#define LOCKSTEP_STANDARD LOCKSTEP_EXTENSION
#include "lockstep/device/math_functions.def"
#undef Real

// nvcc has float overloads of only some extensions. As templates, ours give way to a program's own.
#define Real float
#define LOCKSTEP_FLOAT(prefix, Result, name, parameters, arguments, source) \
  LOCKSTEP_DEVICE Result name##f parameters {                               \
    LOCKSTEP_FLUSH_##source arguments;                                      \
    return LOCKSTEP_FLOAT_##source(name) arguments;                         \
  }                                                                         \
  prefix LOCKSTEP_DEVICE Result name parameters { return name##f arguments; }
#define LOCKSTEP_STANDARD(...) LOCKSTEP_FLOAT(, __VA_ARGS__)
#define LOCKSTEP_EXTENSION(...) LOCKSTEP_FLOAT(template <int = 0>, __VA_ARGS__)
#include "lockstep/device/math_functions.def"
#undef Real

// <cmath> sends an integer argument to a builtin such as __builtin_sin, which no GPU has.
#define Real double
#define LOCKSTEP_UNARY(row, Result, name, source)                                      \
  template <class Integer>                                                             \
  LOCKSTEP_DEVICE __lockstep::OnlyIf<__is_integral(Integer), Result> name(Integer x) { \
    return name(double(x));                                                            \
  }                                                                                    \
  row(, name, , , )
#define LOCKSTEP_STANDARD(Result, name, ...) \
  namespace std {                            \
  using ::name;                              \
  using ::name##f;                           \
  }
#define LOCKSTEP_EXTENSION(...)
#include "lockstep/device/math_functions.def"
#undef Real

#pragma pop_macro("Real")

LOCKSTEP_DEVICE double nan(const char*) { return __builtin_nan(""); }
LOCKSTEP_DEVICE float nanf(const char*) { return __builtin_nanf(""); }
namespace std {
using ::nan;
using ::nanf;
}  // namespace std

// The C library's names for its tests of a number.
#define LOCKSTEP_TEST(name, builtin)                          \
  LOCKSTEP_DEVICE int name##f(float x) { return builtin(x); } \
  LOCKSTEP_DEVICE int name(double x) { return builtin(x); }
LOCKSTEP_TEST(__finite, __builtin_isfinite)
LOCKSTEP_TEST(__isinf, __builtin_isinf)
LOCKSTEP_TEST(__isnan, __builtin_isnan)
LOCKSTEP_TEST(__signbit, __builtin_signbit)
#undef LOCKSTEP_TEST

LOCKSTEP_DEVICE float fdividef(float x, float y) { return x / y; }
LOCKSTEP_DEVICE double fdivide(double x, double y) { return x / y; }
