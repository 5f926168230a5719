// Sine, cosine and tangent. An argument becomes a number of quarter turns and a small rest, and
// the quadrant chooses between the polynomials for the rest's sine and cosine.
#include "coefficients.h"
#include "extended.h"

namespace __lockstep::math {
namespace {

template <class Real>
struct Angle {
  unsigned quarters;  // only the two low bits count
  Real rest;
};

template <class Real>
struct Point {
  Real sine;
  Real cosine;
};

/// 2 / pi in pieces of 28 bits, whose products with a float are exact.
constexpr double kTwoOverPiPieces[] = {0xa2f9836p-28,  0xe4e4415p-56,  0x29fc275p-84,
                                       0x7d1f534p-112, 0xddc0db6p-140, 0x295993cp-168,
                                       0x439041fp-196};

LOCKSTEP_DEVICE Angle<float> reduceHuge(float x) {
  double quarters = 0;
  double rest = 0;
#pragma nounroll
  for (double piece : kTwoOverPiPieces) {
    double product = roundedProduct(double(x), piece);
    double whole = rint(product + rest);
    rest += product - whole;
    quarters += fma(rint(whole / 4), -4.0, whole);
  }
  // Adding a large product loses `rest`, which may then pass half a quarter.
  double whole = rint(rest);
  return {unsigned(__double2int_rn(quarters + whole)), float((rest - whole) * M_PI_2)};
}

/// The bits of 2 / pi, after a word of zeros for those before the point.
constexpr uint64_t kTwoOverPiWords[] = {0,
                                        0xa2f9836e4e441529,
                                        0xfc2757d1f534ddc0,
                                        0xdb6295993c439041,
                                        0xfe5163abdebbc561,
                                        0xb7246e3a424dd2e0,
                                        0x06492eea09d1921c,
                                        0xfe1deb1cb129a73e,
                                        0xe88235f52ebb4484,
                                        0xe99c7026b45f7e41,
                                        0x3991d639835339f4,
                                        0x9c845f8bbdf9283b,
                                        0x1ff897ffde05980f,
                                        0xef2f118b5a0a6d1f,
                                        0x6d367ecf27cb09b7,
                                        0x4f463f669e5fea2d,
                                        0x7527bac7ebe5f17b,
                                        0x3d0739f78a5292ea,
                                        0x6bfb5fb11f8d5d08,
                                        0x56033046fc7b6bab};

/// Payne and Hanek's method: the bits of 2 / pi that give whole turns are skipped, and the next 192
/// multiply the mantissa. The product has two bits for the quadrant, and then the fraction.
LOCKSTEP_DEVICE Angle<double> reduceHuge(double x) {
  uint64_t bits = bitsOf(fabs(x));
  uint64_t mantissa = bits << 12 >> 12 | uint64_t(1) << 52;
  int skipped = int(bits >> 52) - kBias<double> - 52 - 2 + 64;
  uint64_t top = 0;
  uint64_t next = 0;
  uint64_t carry = 0;
#pragma nounroll
  for (int i = 2; i >= 0; --i) {
    const uint64_t* words = kTwoOverPiWords + (skipped >> 6) + i;
    uint64_t word = words[0] << (skipped & 63) | words[1] >> 1 >> (~skipped & 63);
    next = top;
    top = word * mantissa + carry;
    carry = __umul64hi(word, mantissa) + (top < carry);
  }
  uint64_t quarters = (top + (uint64_t(1) << 61)) >> 62;
  int64_t fraction = top - (quarters << 62);
  Extended<double> sum = {double(fraction), 0};
  sum.low = fma(double(next), 0x1p-64, double(fraction - int64_t(sum.high)));
  double rest = (kPi<double> * orderedSum(sum.high, sum.low)).rounded();
  // An infinite x makes the rest a NaN.
  return {unsigned(x < 0 ? -quarters : quarters), fma(rest, copysign(0x1p-63, x), x - x)};
}

/// Inlined at each use, the rare case would cost a GPU's thread registers.
template <class Real>
__device__ __attribute__((cold, noinline)) Angle<Real> reduceHugeApart(Real x) {
  return reduceHuge(x);
}

template <class Real>
LOCKSTEP_DEVICE Angle<Real> reduce(Real x) {
  constexpr Real thirdPart = kIsFloat<Real> ? -0x1.ee59dap-50 : -0x1.f1976b7ed8fbcp-110;
  constexpr Real huge = kIsFloat<Real> ? 0x1p17 : 0x1p31;
  Real sum = fma(x, kTwoOverPi<Real>.high, kRounder<Real>);
  Real n = sum - kRounder<Real>;
  Real rest = fma(n, -kPi<Real>.low / 2, fma(n, -kPi<Real>.high / 2, x));
  Angle<Real> angle = {unsigned(bitsOf(sum)), fma(n, -thirdPart, rest)};
  if (fabs(x) > huge) [[unlikely]]
    angle = __lockstep_is_for_gpu() ? reduceHugeApart(x) : reduceHuge(x);
  return angle;
}

template <class Real>
LOCKSTEP_DEVICE Real negatedIf(unsigned secondBit, Real x) {
  constexpr int toSign = 8 * sizeof(Real) - 2;
  return fromBits<Real>(bitsOf(x) ^ Bits<Real>(secondBit & 2) << toSign);
}

template <class Real>
LOCKSTEP_DEVICE Point<Real> rotate(Point<Real> point, unsigned quarters) {
  bool odd = quarters & 1;
  return {negatedIf(quarters, odd ? point.cosine : point.sine),
          negatedIf(quarters + 1, odd ? point.sine : point.cosine)};
}

template <class Real>
LOCKSTEP_DEVICE Point<Real> pointAt(Real x) {
  auto [quarters, r] = reduce(x);
  Real z = r * r;
  Point<Real> point =
      rotate<Real>({fma(r * z, kSin<Real>(z), r), fma(z, kCos<Real>(z), Real(1))}, quarters);
  if (x == 0) point.sine = x;
  return point;
}

template <class Real>
LOCKSTEP_DEVICE Point<Real> pointAtHalfTurns(Real x) {
  Real withinTurn = fma(rint(x / 2), Real(-2), x);
  Real sum = fma(withinTurn, Real(2), kRounder<Real>);
  Real r = fma(sum - kRounder<Real>, Real(-0.5), withinTurn);
  Real z = r * r;
  Real sine = fma(r, kPi<Real>.high, r * fma(z, kSinPi<Real>(z), kPi<Real>.low));
  Point<Real> point = rotate<Real>({sine, fma(z, kCosPi<Real>(z), Real(1))}, bitsOf(sum));
  // IEEE 754 gives a sine of zero the sign of x, and makes a cosine of zero positive.
  return {point.sine == 0 ? copysign(Real(0), x) : point.sine, point.cosine + 0};
}

}  // namespace

#define LOCKSTEP_CIRCULAR(Real, suffix, locate)                      \
  __device__ Real sin##suffix(Real x) { return locate(x).sine; }     \
  __device__ Real cos##suffix(Real x) { return locate(x).cosine; }   \
  __device__ void sincos##suffix(Real x, Real* sine, Real* cosine) { \
    Point<Real> point = locate(x);                                   \
    *sine = point.sine;                                              \
    *cosine = point.cosine;                                          \
  }
LOCKSTEP_CIRCULAR(float, , pointAt)
LOCKSTEP_CIRCULAR(double, , pointAt)
LOCKSTEP_CIRCULAR(float, pi, pointAtHalfTurns)
LOCKSTEP_CIRCULAR(double, pi, pointAtHalfTurns)

__device__ float tan(float x) {
  auto [sine, cosine] = pointAt(x);
  return sine / cosine;
}

// CUDA's bound is tighter for double, so the sine and cosine are not rounded.
__device__ double tan(double x) {
  auto [quarters, r] = reduce(x);
  double z = r * r;
  Extended<double> sine = orderedSum(r, roundedProduct(r * z, kSin<double>(z)));
  Extended<double> cosine = Extended<double>{1} + exactProduct(r, r) * kCos<double>(z);
  bool odd = quarters & 1;
  return x == 0 ? x : ((odd ? -cosine : sine) / (odd ? sine : cosine)).rounded();
}

}  // namespace __lockstep::math
