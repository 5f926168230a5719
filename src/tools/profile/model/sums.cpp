#include "tools/profile/model/sums.h"

#include "ptx/analysis/register_uses.h"

namespace lockstep::profile {
namespace {

using ptx::Opcode;
using ptx::Operand;

/// A longer sum becomes one unknown, which keeps the work linear.
constexpr size_t kMostTerms = 8;

Sum addMultiple(Sum a, const Sum& b, uint64_t factor = 1) {
  a.constant += b.constant * factor;
  for (const auto& [unknown, times] : b.terms) {
    a.terms[unknown] += times * factor;
    if (a.terms[unknown] == 0) a.terms.erase(unknown);
  }
  return a;
}

std::optional<Sum> addProduct(const Sum& start, const Sum& a, const Sum& b) {
  if (b.terms.empty()) return addMultiple(start, a, b.constant);
  if (a.terms.empty()) return addMultiple(start, b, a.constant);
  return std::nullopt;
}

}  // namespace

Sums::Sums(const ptx::Function& function, const ptx::KernelLayout& layout)
    : layout_(layout), alignments_(function, layout), registers_(function.registers.size()) {
  ptx::forEachInstruction(function, [&](const ptx::Instruction& instruction) {
    forEachResult(instruction, [&](uint32_t index) { ++registers_[index].writers; });
  });
}

Sum Sums::unknown(LowBits low) {
  unknowns_.push_back(low);
  return {{{static_cast<uint32_t>(unknowns_.size() - 1), 1}}, 0};
}

void Sums::set(uint32_t index, const std::optional<Sum>& sum) {
  const bool isKept = sum && sum->terms.size() <= kMostTerms;
  registers_[index].sum = isKept ? *sum : unknown(alignments_.ofRegister(index));
  registers_[index].block = block_;
}

void Sums::step(const ptx::Instruction& instruction) {
  const std::optional<Sum> result = instruction.guard ? std::nullopt : evaluate(instruction);
  forEachResult(instruction, [&](uint32_t index) { set(index, result); });

  const std::vector<Operand>& operands = instruction.operands;
  if (instruction.mnemonic->opcode == Opcode::And && operands[1].kind == Operand::Kind::Register &&
      operands[2].kind == Operand::Kind::Integer && registers_[operands[1].index].writers == 1) {
    const uint64_t mask = operands[2].value;
    roundedDown_[{operands[1].index, ~mask & (mask - 1)}] = of(operands[0]);
  }
}

Sum Sums::of(const Operand& operand) {
  Sum offset{{}, static_cast<uint64_t>(operand.value)};
  switch (operand.kind) {
    case Operand::Kind::Integer: return offset;
    case Operand::Kind::Address: return addMultiple(offset, of(operand.elements[0]));
    case Operand::Kind::Shared: {
      const auto [variable, isNew] = variables_.try_emplace(operand.index);
      if (isNew) {
        variable->second = unknown(alignments_.ofSharedVariable(operand.index));
        variableOffsets_[variable->second.terms] = layout_.sharedOffsets.at(operand.index);
      }
      return addMultiple(offset, variable->second);
    }
    case Operand::Kind::Register: {
      const Known& known = registers_[operand.index];
      const bool isStale = known.block == 0 || (known.writers > 1 && known.block != block_);
      if (isStale) set(operand.index, std::nullopt);
      return addMultiple(offset, known.sum);
    }
    default: return unknown({});
  }
}

std::optional<uint64_t> Sums::fixedAddress(const Sum& sum) const {
  const auto variable = variableOffsets_.find(sum.terms);
  if (variable == variableOffsets_.end()) return std::nullopt;
  return variable->second + sum.constant;
}

/// A sum shows that 4 * t + 4 * t is a multiple of 8; only the registers' analysis sees into loops.
LowBits Sums::lowBitsOf(const Operand& operand) {
  const Sum whole = of(operand);
  LowBits low = exactly(whole.constant);
  for (const auto& [unknown, times] : whole.terms) {
    low = sum(low, product(unknowns_[unknown], exactly(times)));
  }
  return std::ranges::max(low, alignments_.of(operand), {}, &LowBits::known);
}

/// LLVM writes an addition that cannot carry as an `or`, and shortens (x & 0xfc) + 3 to x | 3 where
/// it knows that x is small.
std::optional<Sum> Sums::evaluateOr(const Operand& source, uint64_t bits) {
  if (lowBitsOf(source).lacks(bits)) return addMultiple({{}, bits}, of(source));
  const auto rounded = roundedDown_.find({source.index, bits});
  if (source.kind != Operand::Kind::Register || rounded == roundedDown_.end()) return std::nullopt;
  return addMultiple({{}, bits}, rounded->second);
}

std::optional<Sum> Sums::evaluate(const ptx::Instruction& instruction) {
  if (!isIntegerArithmetic(instruction)) return std::nullopt;
  const std::vector<Operand>& operands = instruction.operands;
  Sum a = of(operands[1]);
  const Sum b = operands.size() > 2 ? of(operands[2]) : Sum{};
  switch (instruction.mnemonic->opcode) {
    case Opcode::Mov:
    case Opcode::Cvt: return a;
    case Opcode::Add: return addMultiple(a, b);
    case Opcode::Sub: return addMultiple(a, b, UINT64_MAX);
    case Opcode::Mul: return addProduct({}, a, b);
    case Opcode::Mad: return addProduct(of(operands[3]), a, b);
    case Opcode::Shl:
      if (!b.terms.empty() || b.constant >= 32) return std::nullopt;
      return addMultiple({}, a, uint64_t{1} << b.constant);
    case Opcode::Or: return b.terms.empty() ? evaluateOr(operands[1], b.constant) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace lockstep::profile
