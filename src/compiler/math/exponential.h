// The steps of exp and log, which many other functions are built from.
#pragma once

#include "coefficients.h"
#include "extended.h"

namespace __lockstep::math {

/// An integer n that is about to become the factor 2^n.
template <class Real>
class Exponent {
 public:
  /// The integer nearest to x * scale.
  LOCKSTEP_DEVICE Exponent(Real x, Real scale) : sum_(fma(x, scale, kOffset)) {}

  LOCKSTEP_DEVICE Real value() const { return sum_ - kOffset; }

  /// x * 2^n. Two factors reach the subnormals and infinity with a single rounding.
  LOCKSTEP_DEVICE Real scale(Real x) const {
    Unsigned twiceBiased = bitsOf(sum_);
    Unsigned first = twiceBiased >> 1 << kFractionBits<Real>;
    Unsigned second = (twiceBiased << kFractionBits<Real>)-first;
    return x * fromBits<Real>(first) * fromBits<Real>(second);
  }

  /// 2^(-times n), or something negligible where that is tiny.
  LOCKSTEP_DEVICE Real inversePower(int times) const {
    return powerOfTwo<Real>(-min(times * __float2int_rn(value()), 120));
  }

  /// x * 2^n where 2^n is known to be normal.
  LOCKSTEP_DEVICE Real scaleInRange(Real x) const {
    return x * fromBits<Real>((Unsigned(bitsOf(sum_)) - kBias<Real>) << kFractionBits<Real>);
  }

 private:
  using Unsigned = std::make_unsigned_t<Bits<Real>>;
  static constexpr Real kOffset = kRounder<Real> + 2 * kBias<Real>;
  Real sum_;
};

/// Beyond this, e^x and 2^x are zero or infinite, even with a moderate factor.
template <class Real>
constexpr Real kExpLimit = 1.25 * kBias<Real>;

template <class Real>
LOCKSTEP_DEVICE Real clampExponent(Real x) {
  return atMost(atLeast(x, -kExpLimit<Real>), kExpLimit<Real>);
}

/// e^x = 2^n (1 + excess).
template <class Real, class Excess>
struct ExpParts {
  Exponent<Real> n;
  Excess excess;
};

template <class Real>
LOCKSTEP_DEVICE ExpParts<Real, Real> expParts(Real x) {
  Exponent<Real> n(x, kLog2OfE<Real>.high);
  Real r = fma(n.value(), -kLn2<Real>.low, fma(n.value(), -kLn2<Real>.high, x));
  return {n, fma(r * r, kExp<Real>(r), r)};
}

/// The error before the last addition is under half an ulp, so exact powers come out exact.
template <class Real>
LOCKSTEP_DEVICE ExpParts<Real, Extended<Real>> expParts(Extended<Real> x) {
  Real high = clampExponent(x.high);
  Exponent<Real> n(high, kLog2OfE<Real>.high);
  Real exact = fma(n.value(), -kLn2<Real>.high, high);
  Real rest = fma(n.value(), -kLn2<Real>.low, high == x.high ? x.low : 0);
  Real r = exact + rest;
  return {n, {exact, fma(r * r, kExp<Real>(r), rest)}};
}

/// factor * e^x, with no overflow or underflow on the way.
template <class Real>
LOCKSTEP_DEVICE Real timesExp(Real factor, Extended<Real> x) {
  auto [n, excess] = expParts(x);
  return n.scale(fma(factor, excess.rounded(), factor));
}

/// x = 2^exponent (1 + f), with 1 + f between the square roots of 1/2 and 2. If x is not positive
/// and finite, `exponent` is its logarithm and f is some small number.
template <class Real>
struct LogParts {
  Real exponent;
  Real f;
};

/// Without the branch for other arguments, a loop can take an unchanging logarithm out.
template <bool kIsPositiveAndFinite = false, class Real>
LOCKSTEP_DEVICE LogParts<Real> logParts(Real x) {
  using Unsigned = std::make_unsigned_t<Bits<Real>>;
  constexpr int shift = kFractionBits<Real>;
  constexpr Unsigned leastNormal = Unsigned(1) << shift;
  Real offset = 0;
  if constexpr (kIsPositiveAndFinite) {
    const bool isSubnormal = bitsOf(x) < Bits<Real>(leastNormal);
    offset = isSubnormal ? -shift : 0;
    x *= isSubnormal ? Real(leastNormal) : 1;
  } else if (bitsOf(x) - leastNormal >= bitsOf(kInfinity<Real>) - leastNormal) [[unlikely]] {
    offset = x == 0 ? -kInfinity<Real> : x == kInfinity<Real> ? x : x > 0 ? -shift : kNan<Real>;
    x *= Real(leastNormal);
  }
  Bits<Real> exponent = Bits<Real>(Unsigned(bitsOf(x)) - bitsOf(Real(M_SQRT1_2))) >> shift;
  Real mantissa = fromBits<Real>(bitsOf(x) - (Unsigned(exponent) << shift));
  return {Real(int(exponent)) + offset, mantissa - 1};
}

/// log(1 + f) - f.
LOCKSTEP_DEVICE float logExcess(float f) { return f * f * kLog<float>(f); }
LOCKSTEP_DEVICE double logExcess(double f) {
  double s = __lockstep_is_for_gpu() ? f * reciprocal(2 + f) : f / (2 + f);
  double z = s * s;
  double halfSquare = 0.5 * f * f;
  return fma(s, fma(z, kAtanh<double>(z), halfSquare), -halfSquare);
}

/// log x with about eleven more bits than Real has, for a positive and finite x.
template <class Real>
LOCKSTEP_DEVICE Extended<Real> extendedLog(Real x) {
  auto [exponent, f] = logParts<true>(x);
  // log(1 + f) = 2 atanh s, where s = f / (2 + f).
  Real inverse = reciprocal(2 + f);
  Real s = roundedProduct(f, inverse);
  Real sLow = fma(-s, f, fma(Real(-2), s, f)) * inverse;
  Extended<Real> square = exactProduct(s, s);
  Real z = square.high;
  Extended<Real> series = {kTwoThirds<Real>.high,
                           fma(z, kAtanhTail<Real>(z), kTwoThirds<Real>.low)};
  Extended<Real> cubic = square * s * series;
  Extended<Real> ofMantissa = orderedSum(2 * s, cubic.high);
  Extended<Real> ofExponent = kLn2<Real> * exponent;
  Extended<Real> sum = orderedSum(ofExponent.high, ofMantissa.high);
  Real slope = fma(fma(z, z, z), Real(2), Real(2));
  return orderedSum(sum.high,
                    sum.low + ofExponent.low + ofMantissa.low + fma(sLow, slope, cubic.low));
}

}  // namespace __lockstep::math
