// Euclidean lengths and their reciprocals, and the reciprocal cube root.
#include "extended.h"

namespace __lockstep::math {
namespace {

/// The length of a vector, or its reciprocal. An infinite element outranks a NaN.
template <bool Reciprocal, class Real>
LOCKSTEP_DEVICE Real length(int count, const Real* values) {
  Real largest = 0;
  for (int i = 0; i < count; ++i) largest = fmax(largest, fabs(values[i]));
  // Scaling keeps the squares, and their rounding errors, clear of overflow and underflow.
  constexpr int most = kBias<Real> - 1;
  int exponent = max(-most, min(int(bitsOf(largest) >> kFractionBits<Real>) - kBias<Real>, most));
  Real scale = powerOfTwo<Real>(-exponent);
  Extended<Real> sum = {0};
  for (int i = 0; i < count; ++i) sum = sum + exactProduct(values[i] * scale, values[i] * scale);

  if (isinf(largest)) return Reciprocal ? 0 : largest;
  if (!Reciprocal) return sqrt(sum.high) * powerOfTwo<Real>(exponent);
  Real root = rsqrt(sum.high);
  Extended<Real> one = sum * exactProduct(root, root);
  return sum.high == 0 ? root : fma((1 - one.high - one.low) / 2, root, root) * scale;
}

template <bool Reciprocal, class Real, class... Rest>
LOCKSTEP_DEVICE Real lengthOf(Real first, Rest... rest) {
  const Real values[] = {first, rest...};
  return length<Reciprocal>(1 + sizeof...(rest), values);
}

template <class Real>
LOCKSTEP_DEVICE Real rcbrtOf(Real x) {
  Real root = 1 / cbrt(x);
  if (x == 0 || isinf(x)) return root;
  Extended<Real> one = exactProduct(x, root) * root * root;
  return fma((1 - one.high - one.low) / 3, root, root);
}

}  // namespace

#define LOCKSTEP_LENGTHS(Real, r, Reciprocal)                                                 \
  __device__ Real r##norm(int count, const Real* values) {                                    \
    return length<Reciprocal>(count, values);                                                 \
  }                                                                                           \
  __device__ Real r##hypot(Real x, Real y) { return lengthOf<Reciprocal>(x, y); }             \
  __device__ Real r##norm3d(Real x, Real y, Real z) { return lengthOf<Reciprocal>(x, y, z); } \
  __device__ Real r##norm4d(Real x, Real y, Real z, Real w) {                                 \
    return lengthOf<Reciprocal>(x, y, z, w);                                                  \
  }
LOCKSTEP_LENGTHS(float, , false)
LOCKSTEP_LENGTHS(double, , false)
LOCKSTEP_LENGTHS(float, r, true)
LOCKSTEP_LENGTHS(double, r, true)

LOCKSTEP_BOTH_1(rcbrt)

}  // namespace __lockstep::math
