// The registers that an instruction writes and reads, each by its index in the function.
#pragma once

#include "ptx/instructions.h"
#include "ptx/module.h"

namespace lockstep::ptx {

/// Whether the instruction writes its first operand.
inline bool hasResult(const Instruction& instruction) {
  const Form* form = instruction.mnemonic->form;
  return form != nullptr && !form->operands.empty() && form->operands[0].isResult &&
         !instruction.operands.empty() && instruction.operands[0].kind != Operand::Kind::Address;
}

void forEachRegister(const Operand& operand, const auto& visit) {
  if (operand.kind == Operand::Kind::Register) visit(operand.index);
  for (const Operand& element : operand.elements) forEachRegister(element, visit);
}

void forEachResult(const Instruction& instruction, const auto& visit) {
  if (hasResult(instruction)) forEachRegister(instruction.operands[0], visit);
}

void forEachSource(const Instruction& instruction, const auto& visit) {
  const bool overwrites = hasResult(instruction) && instruction.mnemonic->opcode != Opcode::Wgmma;
  for (size_t i = overwrites ? 1 : 0; i < instruction.operands.size(); ++i)
    forEachRegister(instruction.operands[i], visit);
}

}  // namespace lockstep::ptx
