// Host versions of the math functions that CUDA adds to C's, computed in long double.
//
// They are templates, so that a newer C library's functions of the same names, or a program's own,
// are preferred instead of clashing.
#pragma once

#include <math.h>

namespace __lockstep {
namespace host {

constexpr long double kPi = 3.14159265358979323846264338327950288L;
constexpr long double kRootPi = 1.77245385090551602729816748334114518L;
constexpr long double kRoot2 = 1.41421356237309504880168872420969808L;

inline long double rsqrt(long double x) { return 1 / sqrtl(x); }
inline long double rcbrt(long double x) { return 1 / cbrtl(x); }

inline long double sinpi(long double x) {
  long double fraction = remainderl(x, 1);
  if (fraction == 0) return copysignl(0, x);
  return fabsl(remainderl(x - fraction, 2)) == 1 ? -sinl(kPi * fraction) : sinl(kPi * fraction);
}
inline long double cospi(long double x) { return sinl(kPi * (0.5L - fabsl(remainderl(x, 2)))); }

inline long double erfcx(long double x) {
  if (x < -30) return HUGE_VALL;
  if (x < 30) return expl(x * x) * (1 + fmal(x, x, -(x * x))) * erfcl(x);
  long double fraction = x;  // Laplace's continued fraction
  for (int k = 12; k > 0; --k) fraction = x + k / (2 * fraction);
  return 1 / (kRootPi * fraction);
}

/// Newton's method on log erfc, which is concave, so that it converges from any start.
inline long double erfcinvOfTail(long double y) {
  if (y == 0) return HUGE_VALL;
  long double x = sqrtl(-logl(y));
  for (int step = 0; step < 8; ++step) x += logl(erfcl(x) / y) * erfcx(x) * kRootPi / 2;
  return x;
}
inline long double erfinv(long double y) {
  if (fabsl(y) > 0.5L) return copysignl(erfcinvOfTail(1 - fabsl(y)), y);
  long double x = y;
  for (int step = 0; step < 6; ++step) x -= (erfl(x) - y) * expl(x * x) * kRootPi / 2;
  return copysignl(x, y);
}
inline long double erfcinv(long double y) { return y < 0.5L ? erfcinvOfTail(y) : erfinv(1 - y); }

inline long double normcdf(long double x) { return erfcl(-x / kRoot2) / 2; }
inline long double normcdfinv(long double p) { return 0 - kRoot2 * erfcinv(2 * p); }

}  // namespace host
}  // namespace __lockstep

#define LOCKSTEP_HOST_FUNCTION(name, function, Value) \
  template <int = 0>                                  \
  inline Value name(Value x) {                        \
    return Value(__lockstep::host::function(x));      \
  }
#define LOCKSTEP_HOST_MATH(name)                                              \
  LOCKSTEP_HOST_FUNCTION(name, name, double)                                  \
  LOCKSTEP_HOST_FUNCTION(name, name, float)                                   \
  LOCKSTEP_HOST_FUNCTION(name##f, name, float)                                \
  template <class Integer>                                                    \
  inline __lockstep::OnlyIf<__is_integral(Integer), double> name(Integer x) { \
    return name(double(x));                                                   \
  }
LOCKSTEP_HOST_MATH(cospi)
LOCKSTEP_HOST_MATH(erfcinv)
LOCKSTEP_HOST_MATH(erfcx)
LOCKSTEP_HOST_MATH(erfinv)
LOCKSTEP_HOST_MATH(normcdf)
LOCKSTEP_HOST_MATH(normcdfinv)
LOCKSTEP_HOST_MATH(rcbrt)
LOCKSTEP_HOST_MATH(rsqrt)
LOCKSTEP_HOST_MATH(sinpi)
#undef LOCKSTEP_HOST_MATH
#undef LOCKSTEP_HOST_FUNCTION

#define LOCKSTEP_HOST_SINCOSPI(name, Value)               \
  template <int = 0>                                      \
  inline void name(Value x, Value* sine, Value* cosine) { \
    *sine = Value(__lockstep::host::sinpi(x));            \
    *cosine = Value(__lockstep::host::cospi(x));          \
  }
LOCKSTEP_HOST_SINCOSPI(sincospi, double)
LOCKSTEP_HOST_SINCOSPI(sincospi, float)
LOCKSTEP_HOST_SINCOSPI(sincospif, float)
#undef LOCKSTEP_HOST_SINCOSPI

template <int = 0>
inline void sincos(float x, float* sine, float* cosine) {
  sincosf(x, sine, cosine);
}
