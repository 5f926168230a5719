// What the models need to know of PTX: the registers that are read, and where blocks begin.
#pragma once

#include "ptx/analysis/register_uses.h"

namespace lockstep::profile {

inline bool isConditionalBranch(const ptx::Instruction& instruction) {
  return instruction.mnemonic->opcode == ptx::Opcode::Bra && instruction.guard;
}

/// For each register, whether some instruction reads it.
inline std::vector<bool> findReadRegisters(const ptx::Function& function) {
  std::vector<bool> isRead(function.registers.size());
  ptx::forEachInstruction(function, [&](const ptx::Instruction& instruction) {
    forEachSource(instruction, [&](uint32_t index) { isRead[index] = true; });
  });
  return isRead;
}

/// The labels that some branch names. The others only serve debug information.
class BranchTargets {
 public:
  explicit BranchTargets(const ptx::Function& function) : named_(function.labels.size()) {
    const auto mark = [&](const ptx::Operand& operand) {
      if (operand.kind == ptx::Operand::Kind::Label) named_[operand.index] = true;
    };
    for (const ptx::Label& label : function.labels) ptx::forEachOperand(label.targets, mark);
    ptx::forEachInstruction(function, [&](const ptx::Instruction& instruction) {
      ptx::forEachOperand(instruction.operands, mark);
    });
  }

  bool contains(const ptx::Statement& statement) const {
    const auto* label = std::get_if<ptx::LabelDefinition>(&statement);
    return label != nullptr && named_[label->index];
  }

 private:
  std::vector<bool> named_;
};

}  // namespace lockstep::profile
