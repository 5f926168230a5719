// Checks an instruction's operands against its row of the table.
#include "ptx/instructions.h"
#include "ptx/syntax/parse_state.h"
#include "support/language.h"

namespace lockstep::ptx {
namespace {

using Shape = OperandRule::Shape;

/// Each check returns what the operand should have been, or nothing if it is right.
class Checker {
 public:
  Checker(const Mnemonic& mnemonic, const ptx::Function& function)
      : mnemonic_(mnemonic), function_(function) {}

  std::string check(const Operand& operand, const OperandRule& rule, Type type) const {
    switch (rule.shape) {
      case Shape::Address:
        return operand.kind == Operand::Kind::Address ? "" : tr("an address in brackets");
      case Shape::Constant:
        return operand.kind == Operand::Kind::Integer ? "" : tr("a whole constant");
      case Shape::Label:
      case Shape::Anything: return "";
      case Shape::Value: break;
    }
    if (operand.kind == Operand::Kind::Pair && rule.allowsPair) {
      const std::string first = checkScalar(operand.elements[0], true, type);
      return first.empty() ? checkScalar(operand.elements[1], true, Type::Pred) : first;
    }
    const size_t length = rule.followsVector ? mnemonic_.vectorLength : 1;
    if (operand.kind != Operand::Kind::Vector && length == 1)
      return checkScalar(operand, rule.isResult, type);
    const size_t found = operand.kind == Operand::Kind::Vector ? operand.elements.size() : 0;
    if (mnemonic_.opcode == Opcode::Mov && length == 1 && (found == 2 || found == 4)) {
      return checkElements(operand, rule, typeNamed("b" + std::to_string(bitsOf(type) / found)));
    }
    if (found == length) return checkElements(operand, rule, type);
    return length == 1 ? tr("one value") : tr("a vector of {0} values", length);
  }

  std::string checkScalar(const Operand& operand, bool isResult, Type type) const {
    switch (operand.kind) {
      case Operand::Kind::Register:
        return fits(function_.registers[operand.index].type, type) ? "" : sized(type);
      case Operand::Kind::Sink: return isResult ? "" : tr("a value");
      case Operand::Kind::Vector:
      case Operand::Kind::List:
      case Operand::Kind::Pair:
      case Operand::Kind::Address:
        return isResult ? tr("a register") : tr("a register or a constant");
      default: return isResult ? tr("a register") : "";
    }
  }

 private:
  std::string checkElements(const Operand& vector, const OperandRule& rule,
                            std::optional<Type> type) const {
    if (!type) return tr("one value");
    for (const Operand& element : vector.elements) {
      std::string wanted = checkScalar(element, rule.isResult, *type);
      if (!wanted.empty()) return wanted;
    }
    return "";
  }

  /// Loads, stores and conversions may use wider registers than their types need.
  bool fits(Type held, Type wanted) const {
    if (held == Type::Pred || wanted == Type::Pred) return held == wanted;
    const auto kind = mnemonic_.form->kind;
    const bool mayBeWider =
        kind == ptx::Kind::Memory || kind == ptx::Kind::Convert || kind == ptx::Kind::Texture;
    return mayBeWider ? bitsOf(held) >= bitsOf(wanted) : bitsOf(held) == bitsOf(wanted);
  }

  static std::string sized(Type type) {
    return type == Type::Pred ? tr("a predicate") : tr("a register of {0} bits", bitsOf(type));
  }

  const Mnemonic& mnemonic_;
  const ptx::Function& function_;
};

}  // namespace

void validate(const Instruction& instruction, const ptx::Function& function) {
  const Mnemonic& mnemonic = *instruction.mnemonic;
  const auto name = [&] { return inQuotes(mnemonic.text); };
  const auto fail = [&](const std::string& message) { throw Error(instruction.position, message); };
  if (const auto& guard = instruction.guard;
      guard && (guard->kind != Operand::Kind::Register ||
                function.registers[guard->index].type != Type::Pred)) {
    fail(tr("the guard of {0} must be a predicate", name()));
  }
  if (mnemonic.form == nullptr) return;

  const std::vector<OperandRule>& rules = mnemonic.form->operands;
  const size_t given = instruction.operands.size();
  const size_t least = std::ranges::count(rules, false, &OperandRule::optional);
  if (given < least || given > rules.size()) {
    fail(least == rules.size() ? tr("{0} takes {1} operands, but has {2}", name(), least, given)
                               : tr("{0} takes {1} to {2} operands, but has {3}", name(), least,
                                    rules.size(), given));
  }
  const Checker checker(mnemonic, function);
  for (size_t i = 0; i < given; ++i) {
    const std::string wanted =
        checker.check(instruction.operands[i], rules[i], mnemonic.operandType(i));
    if (!wanted.empty()) fail(tr("operand {0} of {1} must be {2}", i + 1, name(), wanted));
  }
}

}  // namespace lockstep::ptx
