// Functions whose results are exact: taking numbers apart, scaling them, and remainders.
#include "real.h"

namespace __lockstep::math {
namespace {

template <class Real>
constexpr int kDigits = kFractionBits<Real> + 1;

template <class Real>
LOCKSTEP_DEVICE Real ldexpOf(Real x, int exponent) {
  constexpr int most = kBias<Real>;
  constexpr int least = 1 - most;
  for (int i = 0; i < 2; ++i) {
    // Steps down stop short of the subnormals, so that only the last product rounds.
    int step = exponent > most ? most : exponent < least ? least + kDigits<Real> : 0;
    x *= powerOfTwo<Real>(step);
    exponent -= step;
  }
  return x * powerOfTwo<Real>(max(least, min(exponent, most)));
}

template <class Real>
LOCKSTEP_DEVICE Real frexpOf(Real x, int* exponent) {
  bool subnormal = fabs(x) < std::numeric_limits<Real>::min();
  Bits<Real> bits = bitsOf(fabs(subnormal ? x * powerOfTwo<Real>(kDigits<Real>) : x));
  Bits<Real> excess = (bits - bitsOf(Real(0.5))) & bitsOf(-kInfinity<Real>);
  bool ordinary = x != 0 && isfinite(x);
  *exponent = ordinary ? int(excess >> kFractionBits<Real>) - (subnormal ? kDigits<Real> : 0) : 0;
  return ordinary ? copysign(fromBits<Real>(bits - excess), x) : x;
}

template <class Real>
LOCKSTEP_DEVICE int ilogbOf(Real x) {
  int exponent;
  frexpOf(x, &exponent);
  return isinf(x) ? INT_MAX : x == 0 || isnan(x) ? INT_MIN : exponent - 1;
}

template <class Real>
LOCKSTEP_DEVICE Real logbOf(Real x) {
  return x == 0 ? -kInfinity<Real> : isfinite(x) ? ilogbOf(x) : fabs(x);
}

template <class Real>
LOCKSTEP_DEVICE Real modfOf(Real x, Real* whole) {
  *whole = trunc(x);
  return copysign(isinf(x) ? 0 : x - *whole, x);
}

template <class Real>
LOCKSTEP_DEVICE Real nextafterOf(Real x, Real y) {
  if (isnan(x) || isnan(y)) return x + y;
  if (x == y) return y;
  if (x == 0) return copysign(std::numeric_limits<Real>::denorm_min(), y);
  return fromBits<Real>(bitsOf(x) + ((x < y) == (x > 0) ? 1 : -1));
}

template <class Real>
struct Division {
  Real quotient;
  Real rest;
};

/// Needs a quotient small enough for its rounding to be off by at most one.
template <class Real>
LOCKSTEP_DEVICE Division<Real> divideOnce(Real x, Real y) {
  Real quotient = trunc(x / y);
  Real rest = x < y ? x : fma(-quotient, y, x);
  return rest < 0 ? Division<Real>{quotient - 1, rest + y} : Division<Real>{quotient, rest};
}

/// Divides |x| by |y|. The quotient is right in its four lowest bits.
template <class Real>
LOCKSTEP_DEVICE Division<Real> divide(Real x, Real y) {
  x = isinf(x) || y == 0 ? kNan<Real> : fabs(x);
  y = fabs(y);
  while (x > y * powerOfTwo<Real>(kDigits<Real> - 4)) [[unlikely]] {
    x = divideOnce(x, ldexpOf(y, ilogbOf(x) - ilogbOf(y) - (kDigits<Real> - 8))).rest;
  }
  return divideOnce(x, y);
}

template <class Real>
LOCKSTEP_DEVICE Real fmodOf(Real x, Real y) {
  return copysign(divide(x, y).rest, x);
}

template <class Real>
LOCKSTEP_DEVICE Real remquoOf(Real x, Real y, int* lowBits) {
  auto [quotient, rest] = divide(x, y);
  int bits = isnan(rest) ? 0 : int(Bits<Real>(quotient) & 7);
  if (2 * rest > fabs(y) || (2 * rest == fabs(y) && bits % 2 == 1)) {
    rest -= fabs(y);
    bits = (bits + 1) & 7;
  }
  *lowBits = signbit(x) == signbit(y) ? bits : -bits;
  return signbit(x) ? -rest : rest;
}

template <class Real>
LOCKSTEP_DEVICE Real remainderOf(Real x, Real y) {
  int unused;
  return remquoOf(x, y, &unused);
}

}  // namespace

#define LOCKSTEP_EXACT(Real)                                                    \
  __device__ Real ldexp(Real x, int exponent) { return ldexpOf(x, exponent); }  \
  __device__ Real frexp(Real x, int* exponent) { return frexpOf(x, exponent); } \
  __device__ int ilogb(Real x) { return ilogbOf(x); }                           \
  __device__ Real modf(Real x, Real* whole) { return modfOf(x, whole); }        \
  __device__ Real remquo(Real x, Real y, int* bits) { return remquoOf(x, y, bits); }
LOCKSTEP_EXACT(float)
LOCKSTEP_EXACT(double)

LOCKSTEP_BOTH_1(logb)
LOCKSTEP_BOTH_2(nextafter)
LOCKSTEP_BOTH_2(fmod)
LOCKSTEP_BOTH_2(remainder)

}  // namespace __lockstep::math
