// Numbers of twice the precision, as unevaluated sums (Dekker, 1971).
#pragma once

#include "real.h"

namespace __lockstep::math {

template <class Real>
struct Extended {
  Real high;
  Real low = 0;

  LOCKSTEP_DEVICE Real rounded() const { return high + low; }
};

template <class Real>
LOCKSTEP_DEVICE Extended<Real> exactProduct(Real x, Real y) {
  Real high = roundedProduct(x, y);
  return {high, fma(x, y, -high)};
}

/// Needs |larger| >= |smaller|, unless `larger` is zero.
template <class Real>
LOCKSTEP_DEVICE Extended<Real> orderedSum(Real larger, Real smaller) {
  Real high = larger + smaller;
  return {high, smaller - (high - larger)};
}

template <class Real>
LOCKSTEP_DEVICE Extended<Real> exactSum(Real x, Real y) {
  Real high = x + y;
  Real ofY = high - x;
  return {high, (x - (high - ofY)) + (y - ofY)};
}

template <class Real>
LOCKSTEP_DEVICE Extended<Real> operator-(Extended<Real> x) {
  return {-x.high, -x.low};
}

template <class Real>
LOCKSTEP_DEVICE Extended<Real> operator+(Extended<Real> x, Extended<Real> y) {
  Extended<Real> sum = exactSum(x.high, y.high);
  return orderedSum(sum.high, sum.low + (x.low + y.low));
}

template <class Real>
LOCKSTEP_DEVICE Extended<Real> operator*(Extended<Real> x, Extended<Real> y) {
  Extended<Real> product = exactProduct(x.high, y.high);
  return {product.high, fma(x.high, y.low, fma(x.low, y.high, product.low))};
}

template <class Real>
LOCKSTEP_DEVICE Extended<Real> operator*(Extended<Real> x, Real y) {
  Extended<Real> product = exactProduct(x.high, y);
  return {product.high, fma(x.low, y, product.low)};
}

template <class Real>
LOCKSTEP_DEVICE Extended<Real> operator/(Extended<Real> x, Extended<Real> y) {
  Real inverse = reciprocal(y.high);
  Real high = roundedProduct(x.high, inverse);
  return {high, fma(-high, y.low, fma(-high, y.high, x.high) + x.low) * inverse};
}

template <class Real>
constexpr Extended<Real> constant(double high, double low) {
  return {Real(high), Real(high - Real(high) + low)};
}

// clang-format off
template <class Real> static constexpr auto kPi = constant<Real>(0x1.921fb54442d18p1, 0x1.1a62633145c07p-53);
template <class Real> static constexpr auto kLn2 = constant<Real>(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
template <class Real> static constexpr auto kLn10 = constant<Real>(0x1.26bb1bbb55516p1, -0x1.f48ad494ea3e9p-53);
template <class Real> static constexpr auto kLog2OfE = constant<Real>(0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56);
template <class Real> static constexpr auto kLog10OfE = constant<Real>(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57);
template <class Real> static constexpr auto kLog10Of2 = constant<Real>(0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59);
template <class Real> static constexpr auto kTwoOverPi = constant<Real>(0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55);
template <class Real> static constexpr auto kTwoThirds = constant<Real>(0x1.5555555555555p-1, 0x1.5555555555555p-55);
// clang-format on

}  // namespace __lockstep::math
