// The video instructions: arithmetic on chosen bytes and halves of a word, in enough bits not to
// overflow, then saturated and merged into a third operand or combined with it.
#include "jit/lower/instructions/compare.h"
#include "jit/lower/instructions/convert.h"
#include "support/language.h"

namespace lockstep::lower {
namespace {

using enum Opcode;

/// The bits of a word that a scalar selector such as b2 or h1 names.
struct Part {
  explicit Part(const std::string& selector)
      : bits(selector.empty()     ? 32
             : selector[0] == 'b' ? 8
                                  : 16),
        first(selector.empty() ? 0 : (selector[1] - '0') * bits % 32) {}

  unsigned bits, first;
};

bool comparesOnly(Opcode opcode) { return opcode == Vset || opcode == Vset2 || opcode == Vset4; }
bool isSignedResult(Emitter& e) { return !comparesOnly(e.opcode()) && ptx::isSigned(e.type()); }

/// `a` and `b` are signed, and wider than what they hold.
Expr operate(Emitter& e, const Expr& a, const Expr& b) {
  const auto count = [&] { return e.has(Modifier::Wrap) ? b & 31 : min(b, 32); };
  switch (e.opcode()) {
      // clang-format off
    case Vadd: case Vadd2: case Vadd4: return a + b;
    case Vsub: case Vsub2: case Vsub4: return a - b;
    case Vabsdiff: case Vabsdiff2: case Vabsdiff4: return abs(a - b);
    case Vmin: case Vmin2: case Vmin4: return min(a, b);
    case Vmax: case Vmax2: case Vmax4: return max(a, b);
    case Vavrg2: case Vavrg4: return (a + b + (a + b >= 0).to(a.bits())) >> 1;
    // clang-format on
    case Vshl: return (a << count()).to(34).to(64);
    case Vshr: return a >> count();
    default: return compare(e, a, b).to(a.bits()).asSigned();
  }
}

/// Operand `index` with its part selected and its minus sign left out.
Expr readPart(Emitter& e, size_t index, unsigned width) {
  Operand plain = e.operand(index);
  plain.negated = false;
  const Part part(plain.selector);
  const Expr whole = e.read(plain, e.mnemonic().operandType(index));
  return whole.field(part.first, part.bits).to(width).asSigned();
}

Expr scalar(Emitter& e) {
  const Part target(e.operand(0).selector);
  Expr result = operate(e, readPart(e, 1, 64), readPart(e, 2, 64));
  if (e.has(Modifier::Sat)) result = clampToRange(result, target.bits, isSignedResult(e));
  if (e.operandCount() == 3) return result.to(32);
  const Expr c = e.source(3).to(64).asSigned();
  if (e.has(Modifier::Add)) return (result + c).to(32);
  if (e.has(Modifier::Min, Modifier::Max))
    return (e.has(Modifier::Min) ? min : max)(result, c).to(32);
  const uint64_t mask = ((uint64_t{1} << target.bits) - 1) << target.first;
  return ((result << target.first & mask) | (c & ~mask)).to(32);
}

Expr multiplyAndAdd(Emitter& e) {
  const bool negatesProduct = e.operand(1).negated != e.operand(2).negated;
  const bool negatesC = e.operand(3).negated;
  const bool isSigned =
      ptx::isSigned(e.type(1)) || ptx::isSigned(e.type(2)) || negatesProduct || negatesC;
  const Expr product = readPart(e, 1, 128) * readPart(e, 2, 128);
  const Expr c = readPart(e, 3, 32).asInteger(isSigned).to(128);
  Expr sum =
      (negatesProduct ? -product : product) + (negatesC ? -c : c) + (e.has(Modifier::Po) ? 1 : 0);
  sum = sum >> (e.has(Modifier::Shr7) ? 7 : e.has(Modifier::Shr15) ? 15 : 0);
  return (e.has(Modifier::Sat) ? clampToRange(sum, 32, isSigned) : sum).to(32);
}

Expr packed(Emitter& e, unsigned lanes) {
  const unsigned bits = 32 / lanes;
  const Expr words[] = {e.source(1), e.source(2)}, c = e.source(3);
  // A selector such as b3210 numbers the parts of both words, and lists the highest lane first.
  const auto input = [&](unsigned word, unsigned lane) {
    const std::string& selector = e.operand(word + 1).selector;
    if (!selector.empty() && selector.size() != lanes + 1) e.reject(tr("has a wrong selector"));
    const unsigned part = selector.empty() ? word * lanes + lane : selector[lanes - lane] - '0';
    const Expr field = words[part / lanes % 2].field(part % lanes * bits, bits);
    return field.asInteger(words[word].isSigned()).to(32).asSigned();
  };
  const std::string& mask = e.operand(0).selector;
  Expr sum = c;
  std::vector<Expr> merged;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    merged.push_back(c.field(lane * bits, bits));
    if (!mask.empty() && mask.find(static_cast<char>('0' + lane)) == std::string::npos) continue;
    const Expr result = operate(e, input(0, lane), input(1, lane));
    sum = sum + result;
    merged.back() =
        (e.has(Modifier::Sat) ? clampToRange(result, bits, isSignedResult(e)) : result).to(bits);
  }
  return e.has(Modifier::Add) ? sum : pack(merged);
}

}  // namespace

void lowerVideo(Emitter& e) {
  const char last = ptx::allOpcodes()[static_cast<size_t>(e.opcode())].back();
  if (last == '2' || last == '4') return e.setResult(packed(e, last - '0'));
  e.setResult(e.opcode() == Vmad ? multiplyAndAdd(e) : scalar(e));
}

}  // namespace lockstep::lower
