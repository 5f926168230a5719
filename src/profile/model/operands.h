// What the models need to know of PTX: the registers that are written, and where blocks begin.
#pragma once

#include "ptx/instructions.h"
#include "ptx/module.h"

namespace lockstep::profile {

inline bool writesFirstOperand(const ptx::Instruction& instruction) {
  const ptx::Form* form = instruction.mnemonic->form;
  return form != nullptr && !form->operands.empty() && !instruction.operands.empty() &&
         form->operands[0].isResult && instruction.operands[0].kind != ptx::Operand::Kind::Address;
}

inline bool isConditionalBranch(const ptx::Instruction& instruction) {
  return instruction.mnemonic->opcode == ptx::Opcode::Bra && instruction.guard;
}

/// Calls `visit` with the index of each register within an operand.
void forEachRegister(const ptx::Operand& operand, const auto& visit) {
  if (operand.kind == ptx::Operand::Kind::Register) visit(operand.index);
  for (const ptx::Operand& element : operand.elements) forEachRegister(element, visit);
}

void forEachResult(const ptx::Instruction& instruction, const auto& visit) {
  if (writesFirstOperand(instruction)) forEachRegister(instruction.operands[0], visit);
}

/// For each register, whether some instruction reads it.
inline std::vector<bool> findReadRegisters(const ptx::Function& function) {
  std::vector<bool> isRead(function.registers.size());
  ptx::forEachInstruction(function, [&](const ptx::Instruction& instruction) {
    for (size_t i = writesFirstOperand(instruction); i < instruction.operands.size(); ++i) {
      forEachRegister(instruction.operands[i], [&](uint32_t index) { isRead[index] = true; });
    }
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
