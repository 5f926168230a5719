// The inverse trigonometric functions: a whole number of right angles, plus or minus a polynomial.
#include "coefficients.h"
#include "extended.h"

namespace __lockstep::math {
namespace {

template <class Real>
LOCKSTEP_DEVICE Real afterRightAngles(Exactly<Real> count, Real rest) {
  return fma(count, kPi<Real>.high / 2, fma(count, kPi<Real>.low / 2, rest));
}

template <class Real>
LOCKSTEP_DEVICE Real atan2Of(Real y, Real x) {
  Real rise = fabs(y);
  Real run = fabs(x);
  bool steep = rise > run;
  Real slope = rise == run ? Real(rise != 0) : (steep ? run : rise) / (steep ? rise : run);
  Real z = slope * slope;
  Real angle = fma(slope * z, kAtan<Real>(z), slope);
  bool left = signbit(x);
  return copysign(afterRightAngles(steep ? 1 : left ? 2 : 0, steep == left ? angle : -angle), y);
}

template <class Real>
LOCKSTEP_DEVICE Real atanOf(Real x) {
  return atan2Of(x, Real(1));
}

/// asin |x|, or acos |x| if `isComplement`.
template <class Real>
struct Arc {
  bool isComplement;
  Real angle;
};

template <class Real>
LOCKSTEP_DEVICE Arc<Real> arcOf(Real x) {
  // Near 1, acos x = 2 asin sqrt((1 - x) / 2).
  bool large = fabs(x) > Real(0.6);
  Real z = large ? (1 - fabs(x)) / 2 : x * x;
  Real s = large ? 2 * sqrt(z) : fabs(x);
  return {large, fma(s * z, kAsin<Real>(z), s)};
}

template <class Real>
LOCKSTEP_DEVICE Real asinOf(Real x) {
  auto [isComplement, angle] = arcOf(x);
  return copysign(isComplement ? afterRightAngles(1, -angle) : angle, x);
}

template <class Real>
LOCKSTEP_DEVICE Real acosOf(Real x) {
  auto [isComplement, angle] = arcOf(x);
  return afterRightAngles(!isComplement ? 1
                          : x < 0       ? 2
                                        : 0,
                          isComplement == (x < 0) ? -angle : angle);
}

}  // namespace

LOCKSTEP_BOTH_1(asin)
LOCKSTEP_BOTH_1(acos)
LOCKSTEP_BOTH_1(atan)
LOCKSTEP_BOTH_2(atan2)

}  // namespace __lockstep::math
