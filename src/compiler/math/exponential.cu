// Exponentials, logarithms and powers.
#include "exponential.h"

namespace __lockstep::math {
namespace {

template <class Real>
LOCKSTEP_DEVICE Real exp2Of(Real x) {
  x = clampExponent(x);
  Exponent<Real> n(x, 1);
  Real r = x - n.value();
  return n.scale(fma(r, kExp2<Real>(r), Real(1)));
}

template <class Real>
LOCKSTEP_DEVICE Real exp10Of(Real x) {
  return timesExp(Real(1), kLn10<Real> * x);
}

/// With the instruction for 2^x, this takes 9 instructions in place of 21.
LOCKSTEP_DEVICE float expOnGpu(float x) {
  // e^x = 2^n 2^f. Where 2^n would not be normal, f takes the excess, and so also x's NaN.
  constexpr float shifter = kRounder<float> + kBias<float>;
  float shifted = fma(x, kLog2OfE<float>.high, shifter);
  shifted = __builtin_fminf(__builtin_fmaxf(shifted, shifter - 126), shifter + 127);
  float f = fma(x, kLog2OfE<float>.low, fma(x, kLog2OfE<float>.high, shifter - shifted));
  return __nvvm_ex2_approx_ftz_f(f) * fromBits<float>(unsigned(bitsOf(shifted)) << 23);
}

/// A GPU's comparisons of doubles are as dear as their products, so only rare arguments are
/// clamped.
LOCKSTEP_DEVICE double expOnGpu(double x) {
  auto [n, excess] = expParts(x);
  if ((__double2hiint(x) & INT32_MAX) < __double2hiint(704.0)) [[likely]]
    return n.scaleInRange(1 + excess);
  return x > 710 ? kInfinity<double> : x < -746 ? 0 : n.scale(1 + excess);
}

template <class Real>
LOCKSTEP_DEVICE Real expOf(Real x) {
  if (__lockstep_is_for_gpu()) return expOnGpu(x);
  auto [n, excess] = expParts(clampExponent(x));
  return n.scale(1 + excess);
}

template <class Real>
LOCKSTEP_DEVICE Real expm1Of(Real x) {
  auto [n, excess] = expParts(Extended<Real>{atLeast(x, -40)});
  Extended<Real> sum = exactSum(1 - n.inversePower(1), excess.high);
  return copysign(n.scale(sum.high + (sum.low + excess.low)), x);
}

/// log x + correction, where the correction is below an ulp of 1.
template <class Real>
LOCKSTEP_DEVICE Real logOf(Real x, Real correction = -0.0) {
  auto [exponent, f] = logParts(x);
  // This much of log 2 is below it, so that an infinite exponent keeps its sign in both products.
  constexpr Real high = 0x1.62e4p-1;
  constexpr Real low = kLn2<double>.high - high + kLn2<double>.low;
  return fma(exponent, high, f + fma(exponent, low, logExcess(f) + correction));
}

template <class Real>
LOCKSTEP_DEVICE Real log1pOf(Real x) {
  auto [sum, lost] = exactSum(Real(1), x);
  return copysign(logOf(sum, x > -1 && x < Real(0x1p60) ? lost * reciprocal(sum) : 0), x);
}

template <class Real>
LOCKSTEP_DEVICE Real timesLog1p(Extended<Real> factor, Real f) {
  return fma(f, factor.high, fma(logExcess(f), factor.high, f * factor.low));
}

template <class Real>
LOCKSTEP_DEVICE Real log2Of(Real x) {
  auto [exponent, f] = logParts(x);
  return exponent + timesLog1p(kLog2OfE<Real>, f);
}

template <class Real>
LOCKSTEP_DEVICE Real log10Of(Real x) {
  auto [exponent, f] = logParts(x);
  constexpr Real high = 0x1.3441p-2;
  constexpr Real low = kLog10Of2<double>.high - high + kLog10Of2<double>.low;
  return fma(exponent, high, fma(exponent, low, timesLog1p(kLog10OfE<Real>, f)));
}

template <class Real>
LOCKSTEP_DEVICE Real generalPowOf(Real x, Real y) {
  Real base = fabs(x);
  Real power = timesExp(Real(1), extendedLog(base) * y);
  if (x > 0 && x + fabs(y) < kInfinity<Real>) [[likely]]
    return power;

  bool finite = base > 0 && base < kInfinity<Real>;
  if (!finite || isinf(y)) power = (base > 1) == (y > 0) ? kInfinity<Real> : 0;
  if (base == 1 || y == 0) power = 1;
  if (isnan(x) && y != 0) return x;
  if (!signbit(x)) return isnan(y) && x != 1 ? y : power;
  if (trunc(y) != y) return finite || isnan(y) ? kNan<Real> : power;
  return 2 * trunc(y / 2) == y ? power : -power;
}

template <class Real>
LOCKSTEP_DEVICE Real cbrtOf(Real x) {
  Real root = exp2Of(log2Of(fabs(x)) * Real(1.0 / 3));
  Extended<Real> quotient = Extended<Real>{fabs(x)} / exactProduct(root, root);
  root = fma(quotient.high - root + quotient.low, Real(1.0 / 3), root);
  return x == 0 || isinf(x) ? x : copysign(root, x);
}

}  // namespace

LOCKSTEP_BOTH_1(exp)
LOCKSTEP_BOTH_1(exp2)
LOCKSTEP_BOTH_1(exp10)
LOCKSTEP_BOTH_1(log)
LOCKSTEP_BOTH_1(log2)
LOCKSTEP_BOTH_1(log10)
LOCKSTEP_BOTH_1(expm1)
LOCKSTEP_BOTH_1(log1p)
LOCKSTEP_BOTH_1(cbrt)
LOCKSTEP_BOTH_2(generalPow)

}  // namespace __lockstep::math
