// cvt: conversions among integers and floating-point formats.
#include "jit/lower/instructions/convert.h"

#include <cmath>

#include "jit/lower/instructions/floats.h"

namespace lockstep::lower {
namespace {

constexpr uint32_t kTf32Bits = 0xFFFFE000;

uint64_t largestOf(unsigned bits, bool isSigned) { return UINT64_MAX >> (64 - bits + isSigned); }

Expr betweenIntegers(Emitter& e, Expr a, Type to) {
  const unsigned bits = ptx::bitsOf(to);
  const bool isSigned = ptx::isSigned(to);
  if (e.has(Modifier::Sat)) {
    const uint64_t largest = largestOf(bits, isSigned);
    if (a.isSigned() && (!isSigned || bits < a.bits())) a = max(a, isSigned ? ~largest : 0);
    if (largest < largestOf(a.bits(), a.isSigned())) a = min(a, largest);
  }
  return a.to(bits).asInteger(isSigned);
}

Expr roundToWhole(const Expr& real, Rounding rounding) {
  switch (rounding) {
    case Rounding::Zero: return trunc(real);
    case Rounding::Down: return floor(real);
    case Rounding::Up: return ceil(real);
    default: return roundEven(real);
  }
}

/// Saturates. LLVM has an intrinsic for that, but no vector instructions for it on x86.
Expr floatToInteger(const Expr& real, Type to, Rounding rounding) {
  const unsigned bits = ptx::bitsOf(to);
  const bool isSigned = ptx::isSigned(to);
  const Expr whole = rounding == Rounding::Zero ? real : roundToWhole(real, rounding);
  const double limit = std::ldexp(1, static_cast<int>(bits - isSigned));
  const double least = isSigned ? -limit : 0;
  const Expr raised = select(whole > least, whole, least);
  const Expr result =
      select(raised < limit, raised.toInteger(bits, isSigned), largestOf(bits, isSigned));
  const bool nanIsTopBit = real.bits() == 64 || bits == 64;
  return select(isNan(real), nanIsTopBit ? uint64_t{1} << (bits - 1) : 0, result);
}

Expr integerToFloat(const Expr& a, Type to, Rounding rounding) {
  const bool isNative = to == Type::F32 || to == Type::F64;
  if (isNative && rounding == Rounding::Nearest) return a.toFloat(ptx::bitsOf(to));
  if (a.bits() <= 32) return encode(a.toFloat(a.bits() == 32 ? 64 : 32), to, rounding);
  const Inexact sum =
      exactSum(a.field(32, 32).toFloat(64) * 0x1p32, a.asUnsigned().to(32).toFloat(64));
  return encode(round(sum, to == Type::F64 ? rounding : Rounding::Odd), to, rounding);
}

/// Leaves a NaN as it is.
Expr limitMagnitude(const Expr& real, double largest) {
  return select(abs(real) > largest, copysign(largest, real), real);
}

Expr encodeTf32(Emitter& e, const Expr& real) {
  const Expr bits = real.asUnsigned();
  const Expr bias = e.has(Modifier::Rna)  ? e.word(0x1000)
                    : e.has(Modifier::Rn) ? 0xFFF + (bits >> 13 & 1)
                                          : e.word(0);
  return select(isNan(real), 0x7FFFFFFF, bits + bias) & kTf32Bits;
}

/// Rounds to nearest and saturates.
Expr encodeByte(const Expr& real, Type type) {
  const bool isE4M3 = type == Type::E4M3;
  const int fraction = isE4M3 ? 3 : 2, bias = isE4M3 ? 7 : 15, dropped = 23 - fraction;
  const Expr size = abs(limitMagnitude(real, isE4M3 ? 448 : 57344)), bits = size.asUnsigned();
  const Expr rounded = (bits + ((1 << (dropped - 1)) - 1) + (bits >> dropped & 1)) >> dropped;
  // Adding a number whose last place is the smallest subnormal rounds to a multiple of that.
  const Expr shifter = real.like(std::ldexp(1, 24 - bias - fraction));
  const Expr magnitude =
      select(size < std::ldexp(1, 1 - bias), (size + shifter).asUnsigned() - shifter.asUnsigned(),
             rounded - ((127 - bias) << fraction));
  return select(isNan(real), 0x7F, magnitude | (real.asUnsigned() >> 24 & 0x80)).to(8);
}

double largestFinite(Type type) {
  return type == Type::F16 ? 65504 : type == Type::BF16 ? 0x1.FEp127 : 0x1.FFCp127;
}

Expr betweenFloats(Emitter& e, Expr real, Type to) {
  const bool toWhole = e.has(Modifier::Rni, Modifier::Rzi, Modifier::Rmi, Modifier::Rpi);
  if (toWhole) real = roundToWhole(real, e.mnemonic().rounding);
  if (e.has(Modifier::Sat)) real = saturate(real);
  if (e.has(Modifier::Relu)) real = rectify(real);
  if (to == Type::E4M3 || to == Type::E5M2) return encodeByte(real, to);
  // This one mode cuts a NaN short like any number, which may leave an infinity.
  if (e.has(Modifier::Rna))
    real = select(isNan(real), (real.asUnsigned() & kTf32Bits).asFloat(), real);
  if (e.has(Modifier::Satfinite)) real = limitMagnitude(real, largestFinite(to));
  if (to == Type::TF32) return encodeTf32(e, real);
  const Expr result = encode(real, to, toWhole ? Rounding::Nearest : e.mnemonic().rounding);
  return e.has(Modifier::Ftz) && to == Type::F32 ? flushSubnormal(result, to) : result;
}

Expr convert(Emitter& e, Expr a, Type from, Type to) {
  if (!ptx::isFloat(from)) {
    if (!ptx::isFloat(to)) return betweenIntegers(e, a, to);
    return integerToFloat(e.has(Modifier::Sat) ? clamp(a, 0, 1) : a, to, e.mnemonic().rounding);
  }
  if (e.has(Modifier::Ftz) && from == Type::F32 && to != Type::F16) a = flushSubnormal(a, from);
  const Expr real = ptx::bitsOf(from) == 8 ? decodeByte(a, from) : decode(a, from);
  return ptx::isFloat(to) ? betweenFloats(e, real, to)
                          : floatToInteger(real, to, e.mnemonic().rounding);
}

Expr packIntegers(Emitter& e, const std::vector<Expr>& x) {
  const unsigned bits = ptx::bitsOf(e.type());
  const auto narrow = [&](const Expr& a) {
    return clampToRange(a, bits, ptx::isSigned(e.type())) & ((1U << bits) - 1);
  };
  const Expr pair = narrow(x[0]) << bits | narrow(x[1]);
  return x.size() == 2 ? pair : x[2] << (2 * bits) | pair;
}

}  // namespace

Expr decodeByte(const Expr& byte, Type type) {
  const Expr top = byte.asUnsigned().to(16) << 8;
  if (type == Type::E5M2) return decode(top, Type::F16);
  // With one more bit of exponent it is a half, whose bias is larger by 8.
  const Expr half = select((top & 0x7F00) == 0x7F00, 0x7FFF, (top & 0x8000) | (top & 0x7F00) >> 1);
  return decode(half, Type::F16) * 256;
}

Expr clampToRange(const Expr& value, unsigned bits, bool isSigned) {
  const uint64_t largest = largestOf(bits, isSigned);
  return clamp(value, isSigned ? ~largest : 0, largest);
}

void lowerConvert(Emitter& e) {
  const std::vector<Expr> x = allSources(e);
  if (e.has(Modifier::Pack)) return e.setResult(packIntegers(e, x));
  const auto convertOne = [&](const std::vector<Expr>& source) {
    return convert(e, source[0], ptx::elementOf(e.type(1)), ptx::elementOf(e.type()));
  };
  // Of two sources, the first goes to the upper half.
  e.setResult(x.size() == 2 ? pack({convertOne({x[1]}), convertOne({x[0]})})
                            : forEachElement(e.type(1), x, convertOne));
}

}  // namespace lockstep::lower
