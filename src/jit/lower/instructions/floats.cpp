#include "jit/lower/instructions/floats.h"

namespace lockstep::lower {
namespace {

/// `bits` holds the nearest value, in any format with a sign bit on top.
Expr step(const Expr& bits, const Expr& lack, Rounding rounding) {
  const Expr isNegative = bits.asSigned() < 0;
  const Expr away = select(isNegative, lack < 0, lack > 0).to(bits.bits());
  const Expr toward = select(isNegative, lack > 0, lack < 0).to(bits.bits());
  switch (rounding) {
    case Rounding::Zero: return bits - toward;
    case Rounding::Down: return select(isNegative, bits + away, bits - toward);
    case Rounding::Up: return select(isNegative, bits - toward, bits + away);
    case Rounding::Odd: return (bits - toward) | away | toward;
    default: return bits;
  }
}

Expr nearestOf(const Expr& real, Type type) {
  if (type == Type::F32) return real.to(32);
  if (type == Type::F16) return real.to(16).asUnsigned();
  const Expr bits = real.asUnsigned();
  return select(isNan(real), 0x7FFF, ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).to(16));
}

}  // namespace

Expr round(const Inexact& value, Rounding rounding) {
  if (rounding == Rounding::Nearest) return value.nearest;
  return step(value.nearest.asUnsigned(), value.lack, rounding).as(value.nearest);
}

/// Dekker's sum, with the larger number first. If the sum overflows, the lack is the opposite
/// infinity, and for an infinite input it is NaN.
Inexact exactSum(const Expr& a, const Expr& b) {
  const Expr sum = a + b, isOrdered = abs(a) >= abs(b);
  return {sum, select(isOrdered, b, a) - (sum - select(isOrdered, a, b))};
}

Expr decode(const Expr& value, Type type) {
  if (type == Type::F16) return value.asFloat().to(32);
  if (type == Type::BF16) return (value.asUnsigned().to(32) << 16).asFloat();
  return value.asFloat();
}

Expr encode(const Expr& real, Type type, Rounding rounding) {
  if (ptx::bitsOf(type) >= real.bits()) return real.to(ptx::bitsOf(type));
  if (type != Type::F32 && real.bits() == 64) {
    return encode(encode(real, Type::F32, Rounding::Odd), type, rounding);
  }
  const Expr nearest = nearestOf(real, type);
  if (rounding == Rounding::Nearest) return nearest;
  return round({nearest, real - decode(nearest, type).to(real.bits())}, rounding);
}

Expr flushSubnormal(const Expr& value, Type type) {
  const uint64_t exponent = type == Type::F64   ? 0x7FF0000000000000
                            : type == Type::F32 ? 0x7F800000
                            : type == Type::F16 ? 0x7C00
                                                : 0x7F80;
  const Expr bits = value.asUnsigned();
  const uint64_t sign = uint64_t{1} << (bits.bits() - 1);
  return select((bits & exponent) == 0, bits & sign, bits).as(value);
}

bool mustFlush(const Emitter& e, Type type) {
  return e.has(Modifier::Ftz) && !(type == Type::F32 && e.program().layout.flushesSubnormals);
}

Expr applyFtz(const Emitter& e, const Expr& value, Type type) {
  return mustFlush(e, type) ? flushSubnormal(value, type) : value;
}

Expr saturate(const Expr& real) {
  const Expr positive = select(real > 0, real, 0);
  return select(positive < 1, positive, 1);
}

Expr rectify(const Expr& real) { return select(real <= 0, 0, real); }

Expr gpuNan(const Expr& model) {
  return model.asUnsigned().like(model.bits() == 64 ? 0xFFF8000000000000 : 0x7FFFFFFF).asFloat();
}

}  // namespace lockstep::lower
