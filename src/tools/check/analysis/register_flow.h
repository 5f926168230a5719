// Which registers of a function a value can travel between, and so which of them need a companion.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "jit/lower/emitter.h"
#include "ptx/analysis/register_uses.h"

namespace lockstep::check {

/// A set of one function's registers.
using Registers = std::vector<bool>;
using InstructionTest = std::function<bool(const ptx::Instruction&)>;

inline bool isOneOf(const ptx::Instruction& instruction,
                    std::initializer_list<ptx::Opcode> opcodes) {
  return std::ranges::count(opcodes, instruction.mnemonic->opcode) != 0;
}

inline bool isRegister(const ptx::Operand& operand) {
  return operand.kind == ptx::Operand::Kind::Register;
}

/// Whether each byte of the result is a constant or a byte of a source.
bool movesBytes(const ptx::Instruction& instruction);

Registers resultsOf(const ptx::Function& function, const InstructionTest& isWanted);
Registers sourcesOf(const ptx::Function& function, std::initializer_list<ptx::Opcode> opcodes);
bool hasResultIn(const ptx::Instruction& instruction, const Registers& registers);

enum class Flow { Forward, Backward };

/// The `seeds`, and all that are connected to them through instructions for which `passes` holds.
Registers reachable(const ptx::Function& function, Registers seeds, Flow flow,
                    const InstructionTest& passes);

/// A second value that each thread keeps beside some of its registers. For others it is zero.
class Companions {
 public:
  Companions(const lower::Expr& zero, const Registers& registers);

  bool has(uint32_t index) const { return slots_[index].has_value(); }
  bool has(const ptx::Operand& operand) const { return isRegister(operand) && has(operand.index); }
  lower::Expr of(uint32_t index) const { return has(index) ? slots_[index]->get() : zero_; }
  lower::Expr of(const ptx::Operand& operand) const {
    return has(operand) ? of(operand.index) : zero_;
  }

  void clear(uint32_t index);
  /// One value for each part of the instruction's result. Zero stands for those that are missing.
  void setResults(const ptx::Instruction& instruction, const std::vector<lower::Expr>& values);

 private:
  lower::Expr zero_;
  std::vector<std::optional<lower::Slot>> slots_;
};

}  // namespace lockstep::check
