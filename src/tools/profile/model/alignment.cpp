#include "tools/profile/model/alignment.h"

#include <bit>
#include <deque>

#include "ptx/analysis/register_uses.h"

namespace lockstep::profile {
namespace {

using ptx::Opcode;
using ptx::Operand;

LowBits lowBits(uint32_t known, uint64_t value) {
  known = std::min(known, LowBits::kMost);
  return {known, static_cast<uint32_t>(value % (1U << known))};
}

uint32_t zerosOf(LowBits a) { return std::min<uint32_t>(a.known, std::countr_zero(a.value)); }

LowBits either(LowBits a, LowBits b) {
  const uint32_t agreeing = std::countr_zero(a.value ^ b.value);
  return lowBits(std::min({a.known, b.known, agreeing}), a.value);
}

}  // namespace

LowBits exactly(uint64_t value) { return lowBits(LowBits::kMost, value); }

LowBits sum(LowBits a, LowBits b) { return lowBits(std::min(a.known, b.known), a.value + b.value); }

LowBits product(LowBits a, LowBits b) {
  return lowBits(std::min(a.known + zerosOf(b), b.known + zerosOf(a)), a.value * b.value);
}

bool isIntegerArithmetic(const ptx::Instruction& instruction) {
  const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
  return hasResult(instruction) && instruction.operands.size() >= 2 &&
         instruction.operands[0].kind == Operand::Kind::Register &&
         std::ranges::none_of(mnemonic.types, ptx::isFloat) &&
         std::ranges::none_of(mnemonic.types, ptx::isPacked) && !mnemonic.has(ptx::Modifier::Hi) &&
         !mnemonic.has(ptx::Modifier::Sat);
}

Alignments::Alignments(const ptx::Function& function, const ptx::KernelLayout& layout)
    : layout_(layout), registers_(function.registers.size()) {
  std::vector<std::vector<const ptx::Instruction*>> readers(registers_.size());
  std::vector<bool> isWritten(registers_.size());
  std::deque<const ptx::Instruction*> work;
  ptx::forEachInstruction(function, [&](const ptx::Instruction& instruction) {
    work.push_back(&instruction);
    forEachResult(instruction, [&](uint32_t index) { isWritten[index] = true; });
    for (size_t i = 1; i < instruction.operands.size(); ++i) {
      forEachRegister(instruction.operands[i],
                      [&](uint32_t index) { readers[index].push_back(&instruction); });
    }
  });
  for (size_t index = 0; index < registers_.size(); ++index) {
    if (!isWritten[index]) registers_[index] = LowBits{};
  }

  // Start by assuming the best, so that a loop's counter keeps the alignment of its steps.
  for (; !work.empty(); work.pop_front()) {
    const ptx::Instruction& instruction = *work.front();
    bool isReady = true;
    for (size_t i = 1; isIntegerArithmetic(instruction) && i < instruction.operands.size(); ++i) {
      forEachRegister(instruction.operands[i],
                      [&](uint32_t index) { isReady &= registers_[index].has_value(); });
    }
    if (!isReady) continue;
    const LowBits result = evaluate(instruction);
    forEachResult(instruction, [&](uint32_t index) {
      std::optional<LowBits>& held = registers_[index];
      const LowBits next = either(held.value_or(result), result);
      if (held == next) return;
      held = next;
      work.insert(work.end(), readers[index].begin(), readers[index].end());
    });
  }
}

LowBits Alignments::ofSharedVariable(uint32_t index) const {
  return lowBits(std::countr_zero(layout_.sharedOffsets.at(index)), 0);
}

LowBits Alignments::of(const Operand& operand) const {
  const LowBits offset = exactly(operand.value);
  switch (operand.kind) {
    case Operand::Kind::Integer: return offset;
    case Operand::Kind::Address: return sum(of(operand.elements[0]), offset);
    case Operand::Kind::Register: return sum(ofRegister(operand.index), offset);
    case Operand::Kind::Shared: return sum(ofSharedVariable(operand.index), offset);
    default: return {};
  }
}

LowBits Alignments::evaluate(const ptx::Instruction& instruction) const {
  if (!isIntegerArithmetic(instruction)) return {};
  const std::vector<Operand>& operands = instruction.operands;
  const LowBits a = of(operands[1]), b = operands.size() > 2 ? of(operands[2]) : LowBits{};
  const uint32_t both = std::min(a.known, b.known);
  switch (instruction.mnemonic->opcode) {
    case Opcode::Mov:
    case Opcode::Cvt: return a;
    case Opcode::Add: return sum(a, b);
    case Opcode::Sub: return lowBits(both, a.value - b.value);
    case Opcode::Neg: return lowBits(a.known, -a.value);
    case Opcode::Mul: return product(a, b);
    case Opcode::Mad: return sum(product(a, b), of(operands[3]));
    case Opcode::Or: return lowBits(both, a.value | b.value);
    case Opcode::Xor: return lowBits(both, a.value ^ b.value);
    case Opcode::And: return lowBits(std::max({both, zerosOf(a), zerosOf(b)}), a.value & b.value);
    case Opcode::Selp: return either(a, b);
    case Opcode::Shl:
      if (operands[2].kind == Operand::Kind::Integer) {
        return product(
            a, exactly(uint64_t{1} << std::min<uint64_t>(operands[2].value, LowBits::kMost)));
      }
      return lowBits(zerosOf(a), 0);
    default: return {};
  }
}

}  // namespace lockstep::profile
