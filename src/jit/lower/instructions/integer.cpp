// Integer arithmetic.
#include "jit/lower/emitter.h"

namespace lockstep::lower {
namespace {

using enum Opcode;

Expr saturatingSum(const Expr& a, const Expr& b) {
  return clamp(a.to(64) + b.to(64), INT32_MIN, INT32_MAX).to(32);
}

/// PTX leaves division by zero to the machine: these are the results of NVIDIA's.
Expr divide(const Expr& a, const Expr& b, bool wantsRemainder) {
  const Expr isZero = b == 0;
  // The most negative number divided by -1 is itself, which dividing by 1 gives too.
  const uint64_t lowest = uint64_t{1} << (a.bits() - 1);
  const Expr divisor = select(a.isSigned() ? isZero | ((b == -1) & (a == lowest)) : isZero, 1, b);
  return select(isZero, -1, wantsRemainder ? a % divisor : a / divisor);
}

Expr multiply(Emitter& e, const Expr& a, const Expr& b) {
  if (e.opcode() == Mul24 || e.opcode() == Mad24) {
    if (e.has(Modifier::Lo)) return a.to(24).to(32) * b.to(24).to(32);
    return (a.to(24).to(64) * b.to(24).to(64)).field(16, 32);
  }
  if (e.has(Modifier::Lo)) return a * b;
  const Expr whole = a.to(2 * a.bits()) * b.to(2 * a.bits());
  return e.has(Modifier::Wide) ? whole : whole.field(a.bits(), a.bits());
}

/// In a subtraction the flag holds the borrow.
Expr addWithCarry(Emitter& e, const Expr& left, const Expr& right) {
  const Opcode opcode = e.opcode();
  const bool subtracts = opcode == Sub || opcode == Subc;
  const bool hasCarryIn = opcode == Addc || opcode == Subc || opcode == Madc;
  const Expr a = left.asUnsigned(), b = right.asUnsigned();
  const Expr in = hasCarryIn ? e.carry().get().to(a.bits()) : a.like(0);
  const Expr partial = subtracts ? a - b : a + b, result = subtracts ? partial - in : partial + in;
  if (e.has(Modifier::Cc)) {
    e.carry().set(subtracts ? (a < b) | (partial < in) : (partial < a) | (result < partial));
  }
  return result;
}

Expr dotProduct(Emitter& e, const std::vector<Expr>& x) {
  const unsigned terms = e.opcode() == Dp4a ? 4 : 2, width = 32 / terms;
  const Expr b = x[1].asInteger(ptx::isSigned(e.type(1)));
  Expr sum = x[2];
  for (unsigned i = 0; i < terms; ++i) {
    sum = sum + x[0].field(i * width, width).to(32) *
                    b.field(8 * i + (e.has(Modifier::Hi) ? 16 : 0), 8).to(32);
  }
  return sum;
}

Expr compute(Emitter& e, const std::vector<Expr>& x) {
  const Expr& a = x[0];
  const auto sum = [&](const Expr& left, const Expr& right) {
    if (e.has(Modifier::Cc)) return addWithCarry(e, left, right);
    return e.has(Modifier::Sat) ? saturatingSum(left, right) : left + right;
  };
  const auto rectified = [&](const Expr& value) {
    return e.has(Modifier::Relu) ? max(value, 0) : value;
  };
  switch (e.opcode()) {
    case Add: return sum(a, x[1]);
    case Sub:
      if (e.has(Modifier::Cc)) return addWithCarry(e, a, x[1]);
      return e.has(Modifier::Sat) ? saturatingSum(a, -x[1].to(64)) : a - x[1];
    case Addc:
    case Subc: return addWithCarry(e, a, x[1]);
    case Mul:
    case Mul24: return multiply(e, a, x[1]);
    case Mad:
    case Mad24: return sum(multiply(e, a, x[1]), x[2]);
    case Madc: return addWithCarry(e, multiply(e, a, x[1]), x[2]);
    case Div: return divide(a, x[1], false);
    case Rem: return divide(a, x[1], true);
    case Abs: return abs(a);
    case Neg: return -a;
    case Min: return rectified(min(a, x[1]));
    case Max: return rectified(max(a, x[1]));
    case Sad: return max(a, x[1]) - min(a, x[1]) + x[2];
    default: return dotProduct(e, x);
  }
}

}  // namespace

void lowerInteger(Emitter& e) {
  e.setResult(forEachElement(e.type(), allSources(e),
                             [&](const std::vector<Expr>& x) { return compute(e, x); }));
}

}  // namespace lockstep::lower
