// Comparisons and selections.
#include "jit/lower/instructions/compare.h"

#include "jit/lower/instructions/floats.h"

namespace lockstep::lower {
namespace {

Expr readNumber(Emitter& e, const Expr& value, Type type) {
  if (!ptx::isFloat(type)) return value;
  return decode(applyFtz(e, value, type), type);
}

/// Joins a comparison's outcome with the last operand, if the instruction has one.
Expr combine(Emitter& e, const Expr& outcome) {
  if (e.has(Modifier::And)) return outcome & e.source(3);
  if (e.has(Modifier::Or)) return outcome | e.source(3);
  return e.has(Modifier::Xor) ? outcome ^ e.source(3) : outcome;
}

/// One for each element.
std::vector<Expr> outcomes(Emitter& e, Type type) {
  const Type element = ptx::elementOf(type);
  const Expr a = e.source(1), b = e.source(2);
  const auto of = [&](const Expr& x, const Expr& y) {
    return compare(e, readNumber(e, x, element), readNumber(e, y, element));
  };
  if (!ptx::isPacked(type)) return {of(a, b)};
  return {of(a.field(0, 16), b.field(0, 16)), of(a.field(16, 16), b.field(16, 16))};
}

void setPredicate(Emitter& e) {
  const std::vector<Expr> truths = outcomes(e, e.type());
  if (e.operand(0).kind != Operand::Kind::Pair) return e.setResult(combine(e, truths[0]));
  e.setResult(combine(e, truths[0]), combine(e, truths.size() == 2 ? truths[1] : ~truths[0]));
}

void setValue(Emitter& e) {
  const Type result = ptx::elementOf(e.type());
  std::vector<Expr> values = outcomes(e, e.type(1));
  for (Expr& value : values) {
    const Expr truth = combine(e, value);
    value = ptx::isFloat(result) ? encode(truth.toFloat(32), result)
                                 : truth.asSigned().to(ptx::bitsOf(result) / values.size());
  }
  e.setResult(pack(values));
}

Expr classify(Emitter& e, const Expr& a) {
  const Expr size = abs(a);
  const double leastNormal = a.bits() == 64 ? 0x1p-1022 : 0x1p-126;
  if (e.has(Modifier::Finite)) return size < kInfinity;
  if (e.has(Modifier::Infinite)) return size == kInfinity;
  if (e.has(Modifier::Number)) return ~isNan(a);
  if (e.has(Modifier::Notanumber)) return isNan(a);
  const Expr isSubnormal = (size < leastNormal) & (size > 0);
  return e.has(Modifier::Subnormal) ? isSubnormal : (size < kInfinity) & ~isSubnormal;
}

}  // namespace

Expr compare(const Emitter& e, const Expr& a, const Expr& b) {
  if (e.has(Modifier::Eq)) return a == b;
  if (e.has(Modifier::Ne)) return a.isFloat() ? (a < b) | (a > b) : a != b;
  if (e.has(Modifier::Lt, Modifier::Lo)) return a < b;
  if (e.has(Modifier::Le, Modifier::Ls)) return a <= b;
  if (e.has(Modifier::Gt, Modifier::Hi)) return a > b;
  if (e.has(Modifier::Ge, Modifier::Hs)) return a >= b;
  if (e.has(Modifier::Equ)) return ~((a < b) | (a > b));
  if (e.has(Modifier::Neu)) return a != b;
  if (e.has(Modifier::Ltu)) return ~(a >= b);
  if (e.has(Modifier::Leu)) return ~(a > b);
  if (e.has(Modifier::Gtu)) return ~(a <= b);
  if (e.has(Modifier::Geu)) return ~(a < b);
  const Expr isUnordered = isNan(a) | isNan(b);
  return e.has(Modifier::Nan) ? isUnordered : ~isUnordered;
}

void lowerCompare(Emitter& e) {
  switch (e.opcode()) {
    case Opcode::Setp: return setPredicate(e);
    case Opcode::Set: return setValue(e);
    case Opcode::Testp: return e.setResult(classify(e, e.source(1)));
    default: break;
  }
  const std::vector<Expr> x = allSources(e);
  const bool bySign = e.opcode() == Opcode::Slct;
  e.setResult(select(bySign ? readNumber(e, x[2], e.type(1)) >= 0 : x[2], x[0], x[1]));
}

}  // namespace lockstep::lower
