// The hyperbolic functions and their inverses.
#include "exponential.h"

namespace __lockstep::math {
namespace {

/// (e^|x| + sign e^-|x|) / 2. The extended precision survives the cancellation near zero.
template <class Real>
LOCKSTEP_DEVICE Real halfSum(Real x, Real sign) {
  auto [n, excess] = expParts(Extended<Real>{fabs(x)});
  Extended<Real> rising = Extended<Real>{1} + exactSum(excess.high, excess.low);
  Extended<Real> falling = Extended<Real>{sign * n.inversePower(2)} / rising;
  return n.scale((rising + falling).rounded() / 2);
}

template <class Real>
LOCKSTEP_DEVICE Real sinhOf(Real x) {
  return copysign(halfSum(x, Real(-1)), x);
}

template <class Real>
LOCKSTEP_DEVICE Real coshOf(Real x) {
  return halfSum(x, Real(1));
}

template <class Real>
LOCKSTEP_DEVICE Real tanhOf(Real x) {
  Real magnitude = fabs(x);
  Real z = x * x;
  Real nearZero = fma(magnitude * z, kTanh<Real>(z), magnitude);
  auto [n, excess] = expParts(2 * atMost(magnitude, 20));
  Real nearOne = fma(reciprocal(n.scaleInRange(1 + excess) + 1), Real(-2), Real(1));
  return copysign(magnitude < Real(0.625) ? nearZero : nearOne, x);
}

/// log(1 + excess), or log(2 x) where x is so large that its square could overflow.
template <class Real>
LOCKSTEP_DEVICE Real inverseOf(Real x, Real excess) {
  bool huge = x > Real(0x1p60);
  return log1p(huge ? x : excess) + (huge ? kLn2<Real>.high : 0);
}

template <class Real>
LOCKSTEP_DEVICE Real asinhOf(Real x) {
  Real a = fabs(x);
  return copysign(inverseOf(a, fma(a, a / (1 + sqrt(fma(a, a, Real(1)))), a)), x);
}

template <class Real>
LOCKSTEP_DEVICE Real acoshOf(Real x) {
  Real t = x < 1 ? kNan<Real> : x - 1;
  return inverseOf(x, t + sqrt(fma(t, t, 2 * t)));
}

template <class Real>
LOCKSTEP_DEVICE Real atanhOf(Real x) {
  Real a = fabs(x);
  return copysign(log1p(2 * a / (1 - a)) / 2, x);
}

}  // namespace

LOCKSTEP_BOTH_1(sinh)
LOCKSTEP_BOTH_1(cosh)
LOCKSTEP_BOTH_1(tanh)
LOCKSTEP_BOTH_1(asinh)
LOCKSTEP_BOTH_1(acosh)
LOCKSTEP_BOTH_1(atanh)

}  // namespace __lockstep::math
