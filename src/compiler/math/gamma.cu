// The gamma function and its logarithm.
#include "exponential.h"

namespace __lockstep::math {
namespace {

using Wide = Extended<double>;

constexpr double kStirlingFrom = 24;

LOCKSTEP_DEVICE Wide stirlingLog(double x) {
  constexpr Wide halfLogTwoPi = {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55};
  double r = 1 / x;
  return extendedLog(x) * (x - 0.5) + Wide{-x} + halfLogTwoPi + Wide{r * kStirling<double>(r * r)};
}

/// The factors by which gamma differs between f + from and f + to, in either direction.
LOCKSTEP_DEVICE Wide factorsBetween(double f, double from, double to) {
  Wide product = {1};
  for (double k = fmin(from, to); k < fmax(from, to); ++k) product = product * (f + k);
  return product;
}

/// Steps to gamma(1 + f) with |f| <= 1/2. The factorials that a double can hold come out exact.
LOCKSTEP_DEVICE double byRecurrence(double x) {
  double whole = rint(x);
  double f = x - whole;
  Wide product = factorsBetween(f, whole, 1);
  double reciprocalAtF = fma(f, kGamma<double>(f), 1.0);
  return whole >= 1 ? product.rounded() / reciprocalAtF : 1 / (product.rounded() * reciprocalAtF);
}

}  // namespace

__device__ double tgamma(double x) {
  if (x == 0) return 1 / x;
  if (isnan(x) || (x < 0 && x == floor(x))) return kNan<double>;
  if (fabs(x) < kStirlingFrom) return byRecurrence(x);
  Wide logarithm = stirlingLog(atMost(fabs(x), 200));
  return x > 0 ? timesExp(1.0, logarithm) : timesExp(-M_PI / (x * sinpi(x)), -logarithm);
}

__device__ double lgamma(double x) {
  if (isinf(x) || (x <= 0 && x == floor(x))) return kInfinity<double>;
  if (x > 0x1p100) return x * (log(x) - 1);
  if (fabs(x) < kStirlingFrom) {
    // Each polynomial keeps its relative precision at one of the two zeros.
    double whole = rint(x);
    double f = x - whole;
    double steps = log(fabs(factorsBetween(f, whole, whole < 2 ? 1 : 2).rounded()));
    return whole < 2 ? fma(f, kLogGammaNear1<double>(f), 0 - steps)
                     : fma(f, kLogGammaNear2<double>(f), steps);
  }
  double logarithm = stirlingLog(fabs(x)).rounded();
  return x > 0 ? logarithm : log(M_PI / fabs(x * sinpi(x))) - logarithm;
}

LOCKSTEP_FLOAT_BY_DOUBLE(tgamma)
LOCKSTEP_FLOAT_BY_DOUBLE(lgamma)

}  // namespace __lockstep::math
