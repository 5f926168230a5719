// The error function, the normal distribution and their inverses.
#include "exponential.h"

namespace __lockstep::math {
namespace {

/// erfcx x = e^(x^2) erfc x, for x >= 0. The form is Shepherd and Laframboise's (1981).
template <class Real>
LOCKSTEP_DEVICE Real erfcxOfPositive(Real x) {
  Real inverse = reciprocal(x + 3);
  Real q = (x - 3) * inverse;
  q = fma(fma(-q, x, fma(q + 1, Real(-3), x)), inverse, q);
  Real excess = kErfcx<Real>(q);
  // (1 + excess) / (1 + 2 x), without rounding either sum.
  Real factor = reciprocal(fma(x, Real(2), Real(1)));
  Real quotient = fma(excess, factor, factor);
  return fma(fma(quotient, -2 * x, Real(1)) + (excess - quotient), factor, quotient);
}

template <class Real>
LOCKSTEP_DEVICE Real erfcxOf(Real x) {
  if (x > Real(0x1p30)) return Real(M_2_SQRTPI / 2) / x;
  Real ofPositive = erfcxOfPositive(atMost(fabs(x), 0x1p30));
  return x < 0 ? timesExp(Real(2), exactProduct(x, x)) - ofPositive : ofPositive;
}

/// Beyond this, both tails below are zero.
constexpr int kTailEnd = 40;

template <class Real>
LOCKSTEP_DEVICE Real erfcOf(Real x) {
  Real a = atMost(fabs(x), kTailEnd);
  Real tail = timesExp(erfcxOfPositive(a), exactProduct(-a, a));
  return x < 0 ? 2 - tail : tail;
}

template <class Real>
LOCKSTEP_DEVICE Real normcdfOf(Real x) {
  Real a = atMost(fabs(x), kTailEnd);
  Real tail = timesExp(erfcxOfPositive(a * Real(M_SQRT1_2)) / 2, exactProduct(a * Real(-0.5), a));
  return x > 0 ? 1 - tail : tail;
}

/// The x with erf x = y, and so erfc |x| = tail, to the precision of a float. Of y and tail, the
/// smaller must be exact.
LOCKSTEP_DEVICE double estimateInverse(double y, double tail) {
  double w = -log(tail * (2 - tail));
  if (w < 6) return y * kErfinv<double>(w);
  double root = sqrt(w);
  return y * root * kErfinvTail<double>(rsqrt(root));
}

/// One step of Newton's method: on erf near the middle, and on log erfc in the tails.
LOCKSTEP_DEVICE double inverse(double y, double tail) {
  constexpr double halfRootPi = 1 / M_2_SQRTPI;
  double x = fabs(estimateInverse(y, tail));
  if (tail > 0.25) {
    x = fma((fabs(y) - erf(x)) * halfRootPi, exp(x * x), x);
  } else {
    double scaled = erfcxOfPositive(x);
    x = fma((log(scaled) - fma(x, x, log(tail))) * halfRootPi, scaled, x);
  }
  return copysign(x, y);
}

template <class Real>
LOCKSTEP_DEVICE double inverseFor(double y, double tail) {
  if (tail <= 0) return tail == 0 ? y * kInfinity<double> : kNan<double>;
  return kIsFloat<Real> ? estimateInverse(y, tail) : inverse(y, tail);
}

template <class Real>
LOCKSTEP_DEVICE Real erfinvOf(Real y) {
  return inverseFor<Real>(y, 1.0 - fabs(y));
}

template <class Real>
LOCKSTEP_DEVICE Real erfcinvOf(Real y) {
  return inverseFor<Real>(1.0 - y, fmin(double(y), 2.0 - y));
}

template <class Real>
LOCKSTEP_DEVICE Real normcdfinvOf(Real p) {
  return M_SQRT2 * inverseFor<Real>(2.0 * p - 1, 2 * fmin(double(p), 1.0 - p));
}

}  // namespace

__device__ float erf(float x) {
  float a = fabs(x);
  float nearZero = fma(a, kErf<float>(x * x), a);
  float logTail = kErfTail<float>(atMost(a, 4) - 1);
  Exponent<float> n(logTail, 1);
  float r = logTail - n.value();
  float nearOne = 1 - n.scaleInRange(fma(r, kExp2<float>(r), 1.0f));
  return copysign(a < 1 ? nearZero : nearOne, x);
}

__device__ double erf(double x) {
  double a = fabs(x);
  return copysign(a < 1 ? fma(a, kErf<double>(x * x), a) : 1 - erfcOf(a), x);
}

LOCKSTEP_BOTH_1(erfc)
LOCKSTEP_BOTH_1(erfcx)
LOCKSTEP_BOTH_1(normcdf)
LOCKSTEP_BOTH_1(erfinv)
LOCKSTEP_BOTH_1(erfcinv)
LOCKSTEP_BOTH_1(normcdfinv)

}  // namespace __lockstep::math
