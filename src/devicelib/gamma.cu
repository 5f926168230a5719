// The gamma function.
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

/// Steps to gamma(1 + f) with |f| <= 1/2. The factorials that a double can hold come out exact.
LOCKSTEP_DEVICE double byRecurrence(double x) {
  double whole = rint(x);
  double f = x - whole;
  Wide product = {1};
  for (double k = fmin(whole, 1.0); k < fmax(whole, 1.0); ++k) product = product * (f + k);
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

LOCKSTEP_FLOAT_BY_DOUBLE(tgamma)
LOCKSTEP_FLOAT_BY_DOUBLE(lgamma)

}  // namespace __lockstep::math
