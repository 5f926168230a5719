// The instructions for which PTX gives only an error bound. Each polynomial interpolates its
// function at the Chebyshev nodes of the reduced range.
#include <numbers>
#include <span>

#include "jit/lower/instructions/floats.h"

namespace lockstep::lower {
namespace {

/// (2^x - 1) / x for |x| <= 1/2.
constexpr double kPower[] = {0.693147188,   0.240226508,   0.0555035711,
                             0.00961808256, 0.00133908634, 0.000154531629};
/// log2(1 + x) / x for 1 + x within a factor of sqrt(2) of 1.
constexpr double kLogarithm[] = {1.442695,     -0.721347468, 0.480910753, -0.360693268, 0.287903261,
                                 -0.239169881, 0.216078226,  -0.20586188, 0.123109685};
/// sin(2 pi x) / x in x^2, for |x| <= 1/4.
constexpr double kSine[] = {6.28318528, -41.3416806, 81.6024764, -76.5811726, 39.7598271};
/// Taylor's series of tanh(x) / x in x^2.
constexpr double kTanh[] = {1, -1.0 / 3, 2.0 / 15, -17.0 / 315};

Expr polynomial(const Expr& x, std::span<const double> coefficients) {
  Expr sum = coefficients.back();
  for (size_t i = coefficients.size() - 1; i-- > 0;) sum = multiplyAdd(sum, x, coefficients[i]);
  return sum;
}

Expr powerOfTwo(const Expr& exponent) { return ((exponent + 127) << 23).asFloat(); }

Expr exponential(const Expr& x) {
  constexpr double kShifter = 0x1.8p23;  // Adding it leaves the nearest integer in the last bits.
  const Expr raised = select(x < -152, -152, x), bounded = select(raised > 129, 129, raised);
  const Expr shifted = bounded + kShifter;
  const Expr whole = shifted.asSigned() - x.like(kShifter).asSigned(), half = whole >> 1;
  const Expr rest = bounded - (shifted - kShifter);
  // Two factors reach the subnormal numbers and infinity.
  return multiplyAdd(polynomial(rest, kPower), rest, 1) * powerOfTwo(half) *
         powerOfTwo(whole - half);
}

Expr logarithm(const Expr& x, bool mayBeSubnormal) {
  const Expr isTiny = mayBeSubnormal ? x < 0x1p-126 : (x < 0).like(false);
  const Expr bits = select(isTiny, x * 0x1p24, x).asSigned();
  const Expr whole = (bits - x.like(std::numbers::sqrt2 / 2).asSigned()) >> 23;
  const Expr rest = (bits - (whole << 23)).asFloat() - 1;
  const Expr result =
      multiplyAdd(polynomial(rest, kLogarithm), rest, (whole - select(isTiny, 24, 0)).toFloat(32));
  const Expr outside = select(x == 0, -kInfinity, gpuNan(x));
  return select(x > 0, select(x < kInfinity, result, x), outside);
}

/// Works in whole turns, as a GPU does, and so loses accuracy as |x| grows in the same way.
Expr sine(const Expr& x, bool isCosine) {
  const Expr turns = x * (std::numbers::inv_pi / 2), part = turns - roundEven(turns);
  const Expr mirrored = select(abs(part) > 0.25, copysign(0.5, part) - part, part);
  const Expr reduced = isCosine ? 0.25 - abs(part) : mirrored;
  const Expr result = reduced * polynomial(reduced * reduced, kSine);
  if (isCosine) return select(abs(part) < 0x1p-15, 1, result);
  return select(x == 0, x, result);
}

Expr hyperbolicTangent(const Expr& x) {
  const Expr far = 1 - 2 / (exponential(abs(x) * (2 * std::numbers::log2e)) + 1);
  const Expr near = select(abs(x) < 0x1p-12, x, x * polynomial(x * x, kTanh));
  return select(abs(x) < 0.25, near, copysign(far, x));
}

Expr approximate(Emitter& e, const std::vector<Expr>& x) {
  const Expr& a = x[0];
  switch (e.opcode()) {
    case Opcode::Div:
      if (e.has(Modifier::Full)) return a / x[1];
      // div.approx multiplies by a reciprocal, which it flushes to zero.
      return (a / select(abs(x[1]) > 0x1p126, x[1] * kInfinity, x[1])).allowApproximation();
    // These stay exact: x86's estimate with a Newton step fails for 0, infinity and subnormals.
    case Opcode::Rcp: return 1 / a;
    case Opcode::Sqrt: return sqrt(a);
    case Opcode::Rsqrt: return 1 / sqrt(a);
    case Opcode::Ex2: return exponential(a);
    case Opcode::Lg2: return logarithm(a, !e.has(Modifier::Ftz));
    case Opcode::Tanh: return hyperbolicTangent(a);
    default: return sine(a, e.opcode() == Opcode::Cos);
  }
}

}  // namespace

void lowerApproximate(Emitter& e) {
  const Type type = ptx::elementOf(e.type());
  e.setResult(forEachElement(e.type(), allSources(e), [&](std::vector<Expr> x) {
    for (Expr& each : x) each = decode(applyFtz(e, each, type), type);
    return applyFtz(e, encode(approximate(e, x), type), type);
  }));
}

}  // namespace lockstep::lower
