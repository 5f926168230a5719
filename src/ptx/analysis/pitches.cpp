#include "ptx/analysis/pitches.h"

#include <set>

#include "ptx/analysis/register_uses.h"
#include "ptx/special_registers.h"

namespace lockstep::ptx {
namespace {

constexpr size_t kMostArguments = 8;

/// What a register's value is made of.
struct Origin {
  bool hasThread = false;
  bool hasUnknown = false;  ///< Memory, the block's index, or the turn of a loop.
  std::set<abi::KnownArgument> arguments;

  void add(const Origin& other) {
    hasThread |= other.hasThread;
    hasUnknown |= other.hasUnknown || arguments.size() > kMostArguments;
    if (!hasUnknown) arguments.insert(other.arguments.begin(), other.arguments.end());
  }
  bool isOfArguments() const { return !hasThread && !hasUnknown; }
};

class PitchFinder {
 public:
  explicit PitchFinder(const Function& kernel)
      : kernel_(kernel), origins_(kernel.registers.size()) {}

  /// One pass in the order of the text. A wrong guess costs only time.
  std::vector<abi::KnownArgument> run() {
    std::vector<int> writes(origins_.size());
    forEachInstruction(kernel_, [&](const Instruction& instruction) {
      forEachResult(instruction,
                    [&](uint32_t index) { origins_[index].hasUnknown |= ++writes[index] > 1; });
    });
    forEachInstruction(kernel_, [&](const Instruction& instruction) { visit(instruction); });
    if (found_.size() > kMostArguments) return {};
    return {found_.begin(), found_.end()};
  }

 private:
  Origin of(const Operand& operand) const {
    if (operand.kind == Operand::Kind::Register) return origins_[operand.index];
    if (operand.kind != Operand::Kind::Special) return {};
    const Special meaning = kSpecialRegisters[operand.index].meaning;
    const bool isThread = meaning == Special::ThreadIndex || meaning == Special::Lane;
    return {isThread, !isThread && meaning != Special::BlockSize};
  }

  void visitLoad(const Instruction& load) {
    const Operand& address = load.operands[1];
    const Mnemonic& mnemonic = *load.mnemonic;
    const bool isArgument = address.elements.size() == 1 &&
                            address.elements[0].kind == Operand::Kind::Private &&
                            address.elements[0].index < kernel_.parameterCount;
    const uint32_t bytes = bytesOf(mnemonic.types[0]);
    uint64_t offset = !isArgument ? 0
                                  : kernel_.variables[address.elements[0].index].offset +
                                        address.elements[0].value + address.value;
    forEachResult(load, [&](uint32_t index) {
      if (isArgument && bytes <= 8 && offset < kernel_.parameterBytes &&
          offset + bytes <= kernel_.parameterBytes)
        origins_[index].arguments.insert({static_cast<uint32_t>(offset), bytes});
      else
        origins_[index].hasUnknown = true;
      offset += bytes;
    });
  }

  void visit(const Instruction& instruction) {
    if (!hasResult(instruction)) return;
    const Mnemonic& mnemonic = *instruction.mnemonic;
    if (mnemonic.opcode == Opcode::Ld) return visitLoad(instruction);
    const Kind kind = mnemonic.form->kind;
    Origin result{.hasUnknown = kind != Kind::Integer && kind != Kind::Bitwise &&
                                kind != Kind::Move && kind != Kind::Convert &&
                                kind != Kind::Compare};
    for (size_t i = 1; i < instruction.operands.size(); ++i)
      result.add(of(instruction.operands[i]));
    if (kind == Kind::Integer) noteProduct(instruction);
    forEachResult(instruction, [&](uint32_t index) { origins_[index].add(result); });
  }

  void noteProduct(const Instruction& instruction) {
    const Opcode opcode = instruction.mnemonic->opcode;
    const bool commutes = opcode == Opcode::Mul || opcode == Opcode::Mad ||
                          opcode == Opcode::Mul24 || opcode == Opcode::Mad24;
    if (!commutes && opcode != Opcode::Div && opcode != Opcode::Rem) return;
    Origin left = of(instruction.operands[1]), right = of(instruction.operands[2]);
    if (commutes && right.hasThread) std::swap(left, right);
    if (left.hasThread && right.isOfArguments()) found_.merge(right.arguments);
  }

  const Function& kernel_;
  std::vector<Origin> origins_;
  std::set<abi::KnownArgument> found_;
};

}  // namespace

std::vector<abi::KnownArgument> findPitches(const Function& kernel) {
  return PitchFinder(kernel).run();
}

}  // namespace lockstep::ptx
