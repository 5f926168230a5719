// Which registers of a function a value can travel between.
#pragma once

#include <vector>

#include "ptx/instructions.h"
#include "ptx/module.h"

namespace lockstep::check {

/// A set of one function's registers.
using Registers = std::vector<bool>;

inline bool hasResult(const ptx::Instruction& instruction) {
  const auto& rules = instruction.mnemonic->form->operands;
  return !rules.empty() && rules[0].isResult;
}

template <class Visit>
void forEachRegister(const ptx::Operand& operand, const Visit& visit) {
  if (operand.kind == ptx::Operand::Kind::Register) visit(operand.index);
  for (const ptx::Operand& element : operand.elements) forEachRegister(element, visit);
}

template <class Visit>
void forEachResult(const ptx::Instruction& instruction, const Visit& visit) {
  if (hasResult(instruction)) forEachRegister(instruction.operands[0], visit);
}

template <class Visit>
void forEachSource(const ptx::Instruction& instruction, const Visit& visit) {
  for (size_t i = hasResult(instruction) ? 1 : 0; i < instruction.operands.size(); ++i) {
    forEachRegister(instruction.operands[i], visit);
  }
}

enum class Flow { Forward, Backward };

/// The registers that `seed` gives for the instructions, and all that are connected to them through
/// instructions for which `passes` holds.
template <class Seed, class Passes>
Registers reachable(const ptx::Function& function, Flow flow, const Seed& seed,
                    const Passes& passes) {
  std::vector<std::vector<uint32_t>> next(function.registers.size());
  std::vector<uint32_t> open;
  ptx::forEachInstruction(function, [&](const ptx::Instruction& instruction) {
    seed(instruction, [&](uint32_t index) { open.push_back(index); });
    if (!passes(instruction)) return;
    forEachSource(instruction, [&](uint32_t from) {
      forEachResult(instruction, [&](uint32_t to) {
        flow == Flow::Forward ? next[from].push_back(to) : next[to].push_back(from);
      });
    });
  });
  Registers found(function.registers.size());
  while (!open.empty()) {
    const uint32_t index = open.back();
    open.pop_back();
    if (found[index]) continue;
    found[index] = true;
    open.insert(open.end(), next[index].begin(), next[index].end());
  }
  return found;
}

}  // namespace lockstep::check
