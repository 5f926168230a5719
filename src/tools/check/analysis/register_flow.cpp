#include "tools/check/analysis/register_flow.h"

namespace lockstep::check {

using ptx::Instruction;
using ptx::Opcode;
using ptx::Operand;
using ptx::Type;

bool movesBytes(const Instruction& instruction) {
  using enum Opcode;
  const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
  if (!mnemonic.types.empty() &&
      (mnemonic.types[0] == Type::Pred || ptx::bitsOf(mnemonic.types[0]) > 64))
    return false;
  if (mnemonic.opcode == Cvt)
    return !mnemonic.has(ptx::Modifier::Sat) && std::ranges::none_of(mnemonic.types, ptx::isFloat);
  if (isOneOf(instruction, {And, Shl, Shr}))
    return instruction.operands[2].kind == Operand::Kind::Integer;
  return isOneOf(instruction, {Mov, Selp, Cvta, Or});
}

Registers resultsOf(const ptx::Function& function, const InstructionTest& isWanted) {
  Registers found(function.registers.size());
  forEachInstruction(function, [&](const Instruction& instruction) {
    if (isWanted(instruction))
      forEachResult(instruction, [&](uint32_t index) { found[index] = true; });
  });
  return found;
}

Registers sourcesOf(const ptx::Function& function, std::initializer_list<Opcode> opcodes) {
  Registers found(function.registers.size());
  forEachInstruction(function, [&](const Instruction& instruction) {
    if (isOneOf(instruction, opcodes))
      forEachSource(instruction, [&](uint32_t index) { found[index] = true; });
  });
  return found;
}

bool hasResultIn(const Instruction& instruction, const Registers& registers) {
  bool found = false;
  forEachResult(instruction, [&](uint32_t index) { found |= registers[index]; });
  return found;
}

Registers reachable(const ptx::Function& function, Registers seeds, Flow flow,
                    const InstructionTest& passes) {
  std::vector<std::vector<uint32_t>> next(seeds.size());
  forEachInstruction(function, [&](const Instruction& instruction) {
    if (!passes(instruction)) return;
    forEachSource(instruction, [&](uint32_t from) {
      forEachResult(instruction, [&](uint32_t to) {
        flow == Flow::Forward ? next[from].push_back(to) : next[to].push_back(from);
      });
    });
  });
  std::vector<uint32_t> open;
  for (uint32_t index = 0; index < seeds.size(); ++index) {
    if (seeds[index]) open.push_back(index);
  }
  while (!open.empty()) {
    const uint32_t index = open.back();
    open.pop_back();
    for (const uint32_t neighbour : next[index]) {
      if (!seeds[neighbour]) open.push_back(neighbour);
      seeds[neighbour] = true;
    }
  }
  return seeds;
}

Companions::Companions(const lower::Expr& zero, const Registers& registers)
    : zero_(zero), slots_(registers.size()) {
  for (size_t i = 0; i < slots_.size(); ++i) {
    if (registers[i]) slots_[i].emplace(zero);
  }
}

void Companions::clear(uint32_t index) {
  if (auto& slot = slots_[index]) slot->set(zero_);
}

void Companions::setResults(const Instruction& instruction,
                            const std::vector<lower::Expr>& values) {
  if (!hasResult(instruction)) return;
  const Operand& result = instruction.operands[0];
  for (size_t i = 0; i < std::max<size_t>(result.elements.size(), 1); ++i) {
    const Operand& part = result.elements.empty() ? result : result.elements[i];
    if (!isRegister(part)) continue;
    if (auto& slot = slots_[part.index]) slot->set(i < values.size() ? values[i] : zero_);
  }
}

}  // namespace lockstep::check
