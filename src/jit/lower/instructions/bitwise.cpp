// Logic, shifts and bit fields.
#include "jit/lower/emitter.h"

namespace lockstep::lower {
namespace {

using enum Opcode;

// Unlike LLVM's, PTX's shifts are defined for every count.
Expr shiftLeft(const Expr& a, const Expr& count) { return select(count < a.bits(), a << count, 0); }

Expr shiftRight(const Expr& a, const Expr& count) {
  return a.isSigned() ? a >> min(count, a.bits() - 1) : select(count < a.bits(), a >> count, 0);
}

/// The lowest `count` bits, in the width of `model`.
Expr lowMask(const Expr& model, const Expr& count) { return ~shiftLeft(model.like(-1), count); }

Expr lookUp(const std::vector<Expr>& x, int64_t table) {
  // Splitting on one input at a time lets LLVM fold the constant halves of the table away.
  const auto mix = [](const Expr& by, const Expr& ones, const Expr& zeros) {
    return (by & ones) | (~by & zeros);
  };
  const auto byC = [&](int entry) {
    return mix(x[2], -(table >> (entry + 1) & 1), -(table >> entry & 1));
  };
  return mix(x[0], mix(x[1], byC(6), byC(4)), mix(x[1], byC(2), byC(0)));
}

Expr funnelShift(Emitter& e, const Expr& low, const Expr& high, const Expr& count) {
  const Expr wrapped =
      e.has(Modifier::L) ? funnelLeft(high, low, count) : funnelRight(high, low, count);
  return e.has(Modifier::Wrap) ? wrapped
                               : select(count < 32, wrapped, e.has(Modifier::L) ? low : high);
}

Expr findLeadingBit(Emitter& e, const Expr& a) {
  const Expr magnitude = a.isSigned() ? a ^ (a >> (a.bits() - 1)) : a;
  const Expr zeros = leadingZeros(magnitude).to(32);
  return select(magnitude == 0, -1, e.has(Modifier::Shiftamt) ? zeros : (a.bits() - 1) - zeros);
}

/// The position of the `offset`-th set bit from `base` on, upward or downward.
Expr findNthBit(const Expr& mask, const Expr& base, const Expr& offset) {
  const Expr downward = offset < 0, start = select(downward, 31 - base, base);
  const Expr candidates = select(downward, reverseBits(mask), mask) & ~lowMask(mask, start);
  const Expr wanted = abs(offset).asUnsigned();
  Expr position = base.like(0);
  for (unsigned step = 16; step != 0; step /= 2) {
    const Expr below = popcount(candidates & ~(mask.like(-1) << (position + step)));
    position = select(below < wanted, position + step, position);
  }
  const Expr found =
      select(popcount(candidates) < wanted, -1, select(downward, 31 - position, position));
  return select(offset == 0, select((shiftRight(mask, base) & 1) != 0, base, -1), found);
}

Expr extractField(const Expr& a, const Expr& first, const Expr& length) {
  const Expr mask = lowMask(a, length), field = shiftRight(a, first) & mask;
  if (!a.isSigned()) return field;
  const Expr sign = -(shiftRight(a, first + length - 1) & 1);
  return select(length == 0, 0, field | (sign & ~mask));
}

Expr insertField(const Expr& field, const Expr& into, const Expr& first, const Expr& length) {
  const Expr mask = shiftLeft(lowMask(into, length), first);
  return (into & ~mask) | (shiftLeft(field, first) & mask);
}

Expr permuteBytes(Emitter& e, const Expr& a, const Expr& b, const Expr& control) {
  // The selectors that each mode stands for, by the two lowest bits of the control.
  constexpr std::pair<Modifier, uint64_t> kModes[] = {
      {Modifier::F4e, 0x6543'5432'4321'3210}, {Modifier::B4e, 0x0123'7012'6701'5670},
      {Modifier::Rc8, 0x3333'2222'1111'0000}, {Modifier::Ecl, 0x3333'3222'3211'3210},
      {Modifier::Ecr, 0x3210'2210'1110'0000}, {Modifier::Rc16, 0x3232'1010'3232'1010}};
  Expr selectors = control;
  for (const auto& [mode, table] : kModes) {
    if (e.has(mode)) selectors = (e.constant(Type::U64, table) >> ((control & 3) * 16)).to(32);
  }
  std::vector<Expr> bytes;
  for (unsigned i = 0; i < 4; ++i) {
    const Expr selector = selectors >> (4 * i);
    const Expr byte = (select((selector & 4) != 0, b, a) >> ((selector & 3) * 8)).to(8);
    bytes.push_back(select((selector & 8) != 0, byte.asSigned() >> 7, byte));
  }
  return pack(bytes);
}

Expr compute(Emitter& e, const std::vector<Expr>& x) {
  const Expr& a = x[0];
  const auto bounded = [&](const Expr& count) {
    return e.has(Modifier::Wrap) ? count & 31 : count;
  };
  // PTX defines a field's position and length up to 255. Beyond that, these are a GPU's habits.
  const auto ranged = [&](const Expr& count) {
    return a.bits() == 32 ? count & 255 : min(count, 255);
  };
  switch (e.opcode()) {
    case And: return a & x[1];
    case Or: return a | x[1];
    case Xor: return a ^ x[1];
    case Not: return ~a;
    case Cnot: return (a == 0).to(a.bits());
    case Shl: return shiftLeft(a, x[1]);
    case Shr: return shiftRight(a, x[1]);
    case Shf: return funnelShift(e, a, x[1], x[2]);
    case Popc: return popcount(a).to(32);
    case Clz: return leadingZeros(a).to(32);
    case Bfind: return findLeadingBit(e, a);
    case Fns: return findNthBit(a, x[1], x[2]);
    case Brev: return reverseBits(a);
    case Bfe: return extractField(a, ranged(x[1]), ranged(x[2]));
    case Bfi: return insertField(a, x[1], ranged(x[2]), ranged(x[3]));
    case Szext: return extractField(a, e.word(0), bounded(x[1]));
    case Bmsk: return shiftLeft(lowMask(a, bounded(x[1])), bounded(a));
    default: return permuteBytes(e, a, x[1], x[2]);
  }
}

}  // namespace

void lowerBitwise(Emitter& e) {
  const std::vector<Expr> x = allSources(e);
  if (e.opcode() != Lop3) return e.setResult(compute(e, x));
  const Expr result = lookUp(x, e.operand(4).value);
  if (x.size() == 4) return e.setResult(result);
  e.setResult(result, e.has(Modifier::And) ? (result != 0) & x[4] : (result != 0) | x[4]);
}

}  // namespace lockstep::lower
