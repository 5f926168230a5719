// Checks an instruction's operands against its row of the table.
#include "ptx/instructions.h"
#include "ptx/parse_state.h"

namespace lockstep::ptx {
namespace {

using enum Operand::Kind;
using Shape = OperandRule::Shape;

/// Each check returns what the operand should have been, or nothing if it is right.
class Checker {
 public:
  Checker(const Mnemonic& mnemonic, const ptx::Function& function)
      : mnemonic_(mnemonic), function_(function) {}

  std::string check(const Operand& operand, const OperandRule& rule, Type type) const {
    switch (rule.shape) {
      case Shape::Address: return operand.kind == Address ? "" : "an address in brackets";
      case Shape::Constant: return operand.kind == Integer ? "" : "a whole constant";
      case Shape::Label:
      case Shape::Anything: return "";
      case Shape::Value: break;
    }
    if (operand.kind == Pair && rule.allowsPair) {
      const std::string first = checkScalar(operand.elements[0], true, type);
      return first.empty() ? checkScalar(operand.elements[1], true, Type::Pred) : first;
    }
    const size_t length = rule.followsVector ? mnemonic_.vectorLength : 1;
    if (operand.kind != Vector && length == 1) return checkScalar(operand, rule.isResult, type);
    const size_t found = operand.kind == Vector ? operand.elements.size() : 0;
    if (mnemonic_.opcode == Opcode::Mov && length == 1 && (found == 2 || found == 4)) {
      return checkElements(operand, rule, typeNamed("b" + std::to_string(bitsOf(type) / found)));
    }
    if (found == length) return checkElements(operand, rule, type);
    return length == 1 ? "one value" : "a vector of " + std::to_string(length) + " values";
  }

  std::string checkScalar(const Operand& operand, bool isResult, Type type) const {
    switch (operand.kind) {
      case Register: return fits(function_.registers[operand.index].type, type) ? "" : sized(type);
      case Sink: return isResult ? "" : "a value";
      case Vector:
      case List:
      case Pair:
      case Address: return isResult ? "a register" : "a register or a constant";
      default: return isResult ? "a register" : "";
    }
  }

 private:
  std::string checkElements(const Operand& vector, const OperandRule& rule,
                            std::optional<Type> type) const {
    if (!type) return "one value";
    for (const Operand& element : vector.elements) {
      std::string wanted = checkScalar(element, rule.isResult, *type);
      if (!wanted.empty()) return wanted;
    }
    return "";
  }

  /// Loads, stores and conversions may use wider registers than their types need.
  bool fits(Type held, Type wanted) const {
    if (held == Type::Pred || wanted == Type::Pred) return held == wanted;
    const Kind kind = mnemonic_.form->kind;
    const bool mayBeWider = kind == Kind::Memory || kind == Kind::Convert || kind == Kind::Texture;
    return mayBeWider ? bitsOf(held) >= bitsOf(wanted) : bitsOf(held) == bitsOf(wanted);
  }

  static std::string sized(Type type) {
    return type == Type::Pred ? "a predicate"
                              : "a register of " + std::to_string(bitsOf(type)) + " bits";
  }

  const Mnemonic& mnemonic_;
  const ptx::Function& function_;
};

}  // namespace

void validate(const Instruction& instruction, const ptx::Function& function) {
  const Mnemonic& mnemonic = *instruction.mnemonic;
  const auto fail = [&](const std::string& before, const std::string& after) {
    throw Error(instruction.position, before + inQuotes(mnemonic.text) + after);
  };
  if (const auto& guard = instruction.guard;
      guard && (guard->kind != Operand::Kind::Register ||
                function.registers[guard->index].type != Type::Pred)) {
    fail("the guard of ", " must be a predicate");
  }
  if (mnemonic.form == nullptr) return;

  const std::vector<OperandRule>& rules = mnemonic.form->operands;
  const size_t given = instruction.operands.size();
  const size_t least = std::ranges::count(rules, false, &OperandRule::optional);
  if (given < least || given > rules.size()) {
    const std::string range = least == rules.size() ? "" : std::to_string(least) + " to ";
    fail("", " takes " + range + std::to_string(rules.size()) + " operands, but has " +
                 std::to_string(given));
  }
  const Checker checker(mnemonic, function);
  for (size_t i = 0; i < given; ++i) {
    const std::string wanted =
        checker.check(instruction.operands[i], rules[i], mnemonic.operandType(i));
    if (!wanted.empty()) fail("operand " + std::to_string(i + 1) + " of ", " must be " + wanted);
  }
}

}  // namespace lockstep::ptx
