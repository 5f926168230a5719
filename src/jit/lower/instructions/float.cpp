// Floating-point arithmetic that is rounded correctly, in every format and direction.
#include "jit/lower/instructions/floats.h"

namespace lockstep::lower {
namespace {

using enum Opcode;

/// A finite double as `mantissa * 2^exponent`, with a mantissa of 0 or from 1 up to 2.
struct Scaled {
  explicit Scaled(const Expr& x) : Scaled(x, abs(x) < 0x1p-1000) {}

  /// The value divided by 2^`base`. Anything very large or very small only keeps its sign.
  Expr relativeTo(const Expr& base) const {
    return mantissa * ((clamp(exponent - base, -200, 200) + 1023) << 52).asFloat();
  }

  Expr mantissa, exponent;

 private:
  Scaled(const Expr& x, const Expr& isTiny) : mantissa(0), exponent(0) {
    const Expr bits = select(isTiny, x * 0x1p100, x).asSigned();
    const Expr normal = ((bits & 0x800FFFFFFFFFFFFF) | 0x3FF0000000000000).asFloat();
    mantissa = select(x == 0, x, normal);
    exponent = (bits >> 52 & 0x7FF) - select(isTiny, 1123, 1023).to(64);
  }
};

/// A number with the sign of a * b + c - r, for finite doubles where r is close to the rest.
/// Scaling rules out overflow and underflow, and the terms are then summed without error.
Expr excess(const Expr& a, const Expr& b, const Expr& c, const Expr& r) {
  const Scaled x(a), y(b);
  const Expr base = x.exponent + y.exponent, product = x.mantissa * y.mantissa;
  std::vector<Expr> parts{fma(x.mantissa, y.mantissa, -product), product};
  for (const Expr& term : {c, -r}) {
    Expr carried = Scaled(term).relativeTo(base);
    for (Expr& part : parts) {
      const Inexact sum = exactSum(carried, part);
      carried = sum.nearest;
      part = sum.lack;
    }
    parts.push_back(carried);
  }
  Expr largest = parts[0];
  for (size_t i = 1; i < parts.size(); ++i) largest = select(parts[i] != 0, parts[i], largest);
  return largest;
}

Expr isFinite(const Expr& x) { return abs(x) < kInfinity; }

Inexact withLack(const Expr& nearest, const Expr& isOrdinary, const Expr& lack) {
  return {nearest, select(isOrdinary, select(isFinite(nearest), lack, -nearest), 0)};
}

/// `x` holds doubles. A product of narrower numbers is exact in them, and a quotient or root is
/// too far from any narrower number to be rounded onto one.
Inexact inexactly(Opcode opcode, const std::vector<Expr>& x, bool isNarrow) {
  const Expr &a = x[0], zero = a.like(0);
  if (opcode == Add) return exactSum(a, x[1]);
  if (opcode == Sqrt) {
    const Expr root = sqrt(a);
    return isNarrow ? Inexact{root, zero}
                    : withLack(root, isFinite(root), -excess(root, root, zero, a));
  }
  const Expr &b = x[1], areFinite = isFinite(a) & isFinite(b);
  if (opcode == Div) {
    const Expr quotient = a / b;
    if (isNarrow) return {quotient, zero};
    return withLack(quotient, areFinite & (b != 0), excess(quotient, b, zero, a) * -copysign(1, b));
  }
  const Expr c = opcode == Fma ? x[2] : zero;
  if (isNarrow) return opcode == Fma ? exactSum(a * b, c) : Inexact{a * b, zero};
  const Expr result = opcode == Fma ? fma(a, b, c) : a * b;
  return withLack(result, areFinite & isFinite(c), excess(a, b, c, result));
}

Expr roundDirected(Opcode opcode, std::vector<Expr> x, Rounding rounding) {
  // Only when rounding down is x + -x a negative zero.
  if (rounding == Rounding::Down && (opcode == Add || opcode == Fma)) {
    x.front() = -x.front();
    x.back() = -x.back();
    return -roundDirected(opcode, x, Rounding::Up);
  }
  const bool isNarrow = x[0].bits() == 32;
  for (Expr& each : x) each = each.to(64);
  const Expr wide = round(inexactly(opcode, x, isNarrow), rounding);
  return isNarrow ? encode(wide, Type::F32, rounding) : wide;
}

Expr roundNearest(Opcode opcode, const std::vector<Expr>& x, Type type) {
  switch (opcode) {
    case Add: return x[0] + x[1];
    case Mul: return x[0] * x[1];
    case Div: return x[0] / x[1];
    case Sqrt: return sqrt(x[0]);
    default: break;
  }
  // A sum or product of halves survives the detour through single precision; their fma does not.
  if (type == Type::F16) return round(exactSum(x[0] * x[1], x[2]), Rounding::Odd);
  return type == Type::BF16 ? roundDirected(Fma, x, Rounding::Odd) : fma(x[0], x[1], x[2]);
}

Expr arithmetic(Emitter& e, std::vector<Expr> x, Type type) {
  Opcode opcode = e.opcode() == Mad ? Fma : e.opcode();
  if (opcode == Sub) {
    x[1] = -x[1];
    opcode = Add;
  } else if (opcode == Rcp) {
    x.insert(x.begin(), x[0].like(1));
    opcode = Div;
  }
  const Rounding rounding = e.mnemonic().rounding;
  if (rounding != Rounding::Nearest) return roundDirected(opcode, x, rounding);
  const Expr result = roundNearest(opcode, x, type);
  if (!e.has(Modifier::Rn)) return result.allowContraction();
  // These two make most of the NaNs that programs print, and they are slow enough to hide a select.
  const bool isSlow = opcode == Div || opcode == Sqrt;
  return isSlow && type == Type::F32 ? select(isNan(result), gpuNan(result), result) : result;
}

Expr extreme(Emitter& e, const Expr& a, const Expr& b) {
  const auto pick = e.opcode() == Min ? min : max;
  Expr result = pick(a, b);
  if (e.has(Modifier::Xorsign)) {
    result = copysign(pick(abs(a), abs(b)), (a.asUnsigned() ^ b.asUnsigned()).asFloat());
  }
  return e.has(Modifier::KeepNan) ? select(isNan(a) | isNan(b), gpuNan(a), result) : result;
}

Expr changeSign(Opcode opcode, const Expr& a) {
  if (a.isFloat()) return opcode == Abs ? abs(a) : -a;
  return opcode == Abs ? a & 0x7FFF : a ^ 0x8000;
}

Expr finish(Emitter& e, Expr result, Type type) {
  if (e.has(Modifier::Sat)) result = saturate(result);
  if (e.has(Modifier::Relu)) result = rectify(result);
  return encode(result, type);
}

/// A GPU flushes what would be subnormal if the exponent had no lower limit, although with the
/// limit it may round up to a normal number. Twice the result is far enough from the limit to tell.
Expr underflows(Emitter& e, std::vector<Expr> x, Type type) {
  x[0] = x[0] * 2;
  if (x.size() == 3) x[2] = x[2] * 2;
  const Expr twice = decode(encode(arithmetic(e, x, type), type), type);
  return abs(twice) < (type == Type::F16 ? 0x1p-13 : 0x1p-125);
}

Expr compute(Emitter& e, std::vector<Expr> x, Type type) {
  const Opcode opcode = e.opcode();
  if (opcode == Copysign) return copysign(x[1], x[0]);
  const bool movesBits = opcode == Abs || opcode == Neg || opcode == Min || opcode == Max;
  for (Expr& each : x) {
    each = movesBits && e.has(Modifier::Ftz) ? flushSubnormal(each, type) : applyFtz(e, each, type);
  }
  if (opcode == Abs || opcode == Neg) return changeSign(opcode, x[0]);
  for (Expr& each : x) each = decode(each, type);
  if (movesBits) return encode(extreme(e, x[0], x[1]), type);

  const Expr result = arithmetic(e, x, type);
  if (mustFlush(e, type) && (opcode == Mul || opcode == Fma || opcode == Mad || opcode == Div)) {
    return finish(e, select(underflows(e, x, type), copysign(0, result), result), type);
  }
  return applyFtz(e, finish(e, result, type), type);
}

}  // namespace

void lowerFloat(Emitter& e) {
  e.setResult(forEachElement(e.type(), allSources(e), [&](const std::vector<Expr>& x) {
    return compute(e, x, ptx::elementOf(e.type()));
  }));
}

}  // namespace lockstep::lower
