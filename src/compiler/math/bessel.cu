// Bessel functions: J and Y of any order, and I of orders 0 and 1.
//
// Small arguments use the power series in extended precision, which survives the cancellation near
// the zeros, and large ones Hankel's expansions (Abramowitz and Stegun, 9.1, 9.2, 9.6 and 9.7).
// These are short and accurate rather than fast.
#include "exponential.h"

namespace __lockstep::math {
namespace {

using Wide = Extended<double>;

constexpr double kAsymptoticFrom = 24;

/// log(x / 2) + Euler's constant.
LOCKSTEP_DEVICE Wide logTerm(double x) {
  constexpr Wide euler = {0x1.2788cfc6fb619p-1, -0x1.6cb90701fbfabp-58};
  auto [exponent, f] = logParts(x);
  Wide s = Wide{f} / exactSum(2.0, f);
  Wide series = {0};
#pragma nounroll
  for (double k = 41; k > 0; k -= 2) series = series * (s * s) + Wide{2} / Wide{k};
  return kLn2<double> * (exponent - 1) + series * s + euler;
}

enum class Kind { J, Y, I };

/// The series with terms (x / 2)^(2k + order) / (k! (k + order)!), for orders 0 and 1.
template <Kind Function>
LOCKSTEP_DEVICE double powerSeries(int order, double x) {
  Wide ratio = exactProduct(x, Function == Kind::I ? x / 4 : -x / 4);
  Wide term = {order == 0 ? 1 : x / 2};
  Wide sum = term;
  Wide harmonics = {double(order)};  // H(k) + H(k + order)
  Wide weighted = term * harmonics;
  for (double k = 1; fabs(term.high) > 0x1p-110 * fabs(sum.high); ++k) {
    Wide divisor = {k * (k + order)};
    term = term * ratio / divisor;
    sum = sum + term;
    harmonics = harmonics + Wide{2 * k + order} / divisor;
    weighted = weighted + term * harmonics;
  }
  if (Function != Kind::Y) return sum.rounded();
  Wide total = logTerm(x) * sum + weighted * -0.5;
  if (order == 1) total = total + Wide{-1} / Wide{x};
  return (total * kTwoOverPi<double>).rounded();
}

/// The even and the odd terms of the asymptotic series, alternating within each if `sign` is -1.
struct Expansion {
  double even = 0;
  double odd = 0;
};

LOCKSTEP_DEVICE Expansion expansion(int order, double x, double sign) {
  auto factor = [&](double k) { return (4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k) / x; };
  Expansion sums;
#pragma nounroll
  for (double k = 24; k > 0; k -= 2) {
    sums.even = 1 + sign * factor(k - 1) * factor(k) * sums.even;
    sums.odd = 1 + sign * factor(k) * factor(k + 1) * sums.odd;
  }
  sums.odd *= factor(1);
  return sums;
}

/// J or Y of order 0 or 1, for a positive x.
template <Kind Function>
LOCKSTEP_DEVICE double oscillating(int order, double x) {
  if (x < kAsymptoticFrom) return powerSeries<Function>(order, x);
  if (isinf(x)) return 0;
  double sine, cosine;
  sincos(x, &sine, &cosine);
  // The phase is x - pi/4, less a quarter turn for order 1 and another for Y.
  double along = cosine + sine;
  double across = sine - cosine;
  for (int turn = 0; turn < order + (Function == Kind::Y); ++turn) {
    double previous = along;
    along = across;
    across = -previous;
  }
  auto [even, odd] = expansion(order, x, -1);
  return (even * along - odd * across) * (M_2_SQRTPI / 2) / sqrt(x);
}

LOCKSTEP_DEVICE double secondKind(int order, double x) {
  if (!(x > 0)) return x == 0 ? -kInfinity<double> : kNan<double>;
  if (order == 1 && x < 0x1p-100) return -M_2_PI / x;
  return oscillating<Kind::Y>(order, x);
}

LOCKSTEP_DEVICE double modified(int order, double x) {
  if (x < kAsymptoticFrom) return powerSeries<Kind::I>(order, x);
  x = atMost(x, 800);
  auto [even, odd] = expansion(order, x, 1);
  return timesExp((even - odd) / sqrt(2 * M_PI * x), Wide{x});
}

/// Raises the order from 0 and 1, which is stable for Y, and for J while the order is below x.
LOCKSTEP_DEVICE double raiseOrder(int order, double x, double previous, double current) {
  for (int k = 1; k < order && !isinf(current); ++k) {
    double next = fma(2.0 * k / x, current, -previous);
    previous = current;
    current = next;
  }
  return current;
}

LOCKSTEP_DEVICE double withSignOf(double x, double value) { return signbit(x) ? -value : value; }

}  // namespace

__device__ double j0(double x) { return oscillating<Kind::J>(0, fabs(x)); }
__device__ double j1(double x) { return withSignOf(x, oscillating<Kind::J>(1, fabs(x))); }
__device__ double y0(double x) { return secondKind(0, x); }
__device__ double y1(double x) { return secondKind(1, x); }
__device__ double cyl_bessel_i0(double x) { return modified(0, fabs(x)); }
__device__ double cyl_bessel_i1(double x) { return withSignOf(x, modified(1, fabs(x))); }

__device__ double jn(int order, double x) {
  if (order < 0) return kNan<double>;
  double a = fabs(x);
  double zeroth = j0(a);
  double first = j1(a);
  if (order == 0) return zeroth;
  double value;
  if (order == 1 || a > order) {
    value = raiseOrder(order, a, zeroth, first);
  } else {
    // The ratios J(k) / J(k - 1), from far enough above that the unknown start has died away.
    double ratio = 0;
    double product = 1;
    for (double k = order + floor(sqrt(160.0 * order)); k > 1; --k) {
      ratio = a / fma(-a, ratio, 2 * k);
      if (k <= order) product *= ratio;
    }
    value = product * (fabs(first) > fabs(zeroth) ? first : zeroth * a / fma(-a, ratio, 2.0));
  }
  return order % 2 ? withSignOf(x, value) : value;
}

__device__ double yn(int order, double x) {
  if (order < 0) return kNan<double>;
  return order == 0 ? y0(x) : raiseOrder(order, x, y0(x), y1(x));
}

LOCKSTEP_FLOAT_BY_DOUBLE(j0)
LOCKSTEP_FLOAT_BY_DOUBLE(j1)
LOCKSTEP_FLOAT_BY_DOUBLE(y0)
LOCKSTEP_FLOAT_BY_DOUBLE(y1)
LOCKSTEP_FLOAT_BY_DOUBLE(cyl_bessel_i0)
LOCKSTEP_FLOAT_BY_DOUBLE(cyl_bessel_i1)
__device__ float jn(int order, float x) { return float(jn(order, double(x))); }
__device__ float yn(int order, float x) { return float(yn(order, double(x))); }

}  // namespace __lockstep::math
