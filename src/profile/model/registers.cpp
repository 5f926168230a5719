#include "profile/model/registers.h"

#include <numeric>

#include "ptx/register_uses.h"
#include "ptx/special_registers.h"
#include "support/bits.h"

namespace lockstep::profile {
namespace {

using ptx::Opcode;
using ptx::Operand;

constexpr uint32_t kLeastRegisters = 16;
constexpr uint32_t kMostRegisters = 255;
constexpr uint32_t kReservedRegisters = 4;
constexpr uint32_t kRegistersPerProcessor = 65536;

struct Lifetime {
  size_t first = SIZE_MAX;
  size_t last = 0;
  bool varies = false;  ///< Else it is a parameter, a constant or the like, and needs no register.
};

bool isPerThread(const Operand& operand) {
  if (operand.kind != Operand::Kind::Special) return false;
  const ptx::Special meaning = ptx::kSpecialRegisters[operand.index].meaning;
  return meaning != ptx::Special::BlockSize && meaning != ptx::Special::BlockIndex &&
         meaning != ptx::Special::GridSize;
}

/// Machine code reads these from constant memory, or recomputes them in uniform registers.
bool givesFixedValue(const ptx::Instruction& instruction, const std::vector<Lifetime>& lifetimes) {
  const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
  if (mnemonic.opcode == Opcode::Ld) {
    if (mnemonic.space != ptx::Space::Param && mnemonic.space != ptx::Space::Const) return false;
  } else if (mnemonic.form->kind != ptx::Kind::Move && mnemonic.form->kind != ptx::Kind::Integer &&
             mnemonic.form->kind != ptx::Kind::Bitwise && mnemonic.opcode != Opcode::Cvt) {
    return false;
  }
  bool isFixed = true;
  for (size_t i = 1; i < instruction.operands.size(); ++i) {
    isFixed &= !isPerThread(instruction.operands[i]);
    forEachRegister(instruction.operands[i], [&](uint32_t index) {
      isFixed &= !lifetimes[index].varies && lifetimes[index].first != SIZE_MAX;
    });
  }
  return isFixed;
}

/// The most 32-bit words that are live at once, taking each to live from its first mention to its
/// last, and through any loop that it enters.
uint32_t peakPressure(const ptx::Function& function) {
  std::vector<Lifetime> lifetimes(function.registers.size());
  std::vector<size_t> labelAt(function.labels.size(), SIZE_MAX);
  std::map<size_t, size_t> loops;
  for (size_t at = 0; at < function.body.size(); ++at) {
    const ptx::Statement& statement = function.body[at];
    if (const auto* label = std::get_if<ptx::LabelDefinition>(&statement)) {
      labelAt[label->index] = at;
    }
    const auto* instruction = std::get_if<ptx::Instruction>(&statement);
    if (instruction == nullptr) continue;
    forEachResult(*instruction, [&](uint32_t index) {
      Lifetime& life = lifetimes[index];
      life.varies |= life.first != SIZE_MAX || !givesFixedValue(*instruction, lifetimes);
    });
    ptx::forEachOperand(instruction->operands, [&](const Operand& operand) {
      if (operand.kind == Operand::Kind::Label && labelAt[operand.index] < at) {
        loops[labelAt[operand.index]] = at;
      }
      if (operand.kind != Operand::Kind::Register) return;
      lifetimes[operand.index].first = std::min(lifetimes[operand.index].first, at);
      lifetimes[operand.index].last = at;
    });
  }

  std::vector<int32_t> change(function.body.size() + 1);
  for (size_t index = 0; index < lifetimes.size(); ++index) {
    auto [first, last, varies] = lifetimes[index];
    const ptx::Type type = function.registers[index].type;
    if (!varies || type == ptx::Type::Pred) continue;
    const auto end = loops.upper_bound(last);
    for (auto loop = loops.upper_bound(first); loop != end; ++loop) {
      last = std::max(last, loop->second);
    }
    const auto words = static_cast<int32_t>((ptx::bitsOf(type) + 31) / 32);
    change[first] += words;
    change[last] -= words;
  }
  std::partial_sum(change.begin(), change.end(), change.begin());
  return std::ranges::max(change);
}

uint32_t registerLimit(const ptx::Function& kernel, uint32_t threads) {
  if (const auto bound = kernel.maxThreads ? kernel.maxThreads : kernel.requiredThreads) {
    threads = (*bound)[0] * (*bound)[1] * (*bound)[2] * kernel.minBlocks.value_or(1);
  }
  const uint32_t share = kRegistersPerProcessor / roundUp(std::max(threads, 1U), 128) / 8 * 8;
  return std::min({kMostRegisters, share, kernel.maxRegisters.value_or(kMostRegisters)});
}

}  // namespace

RegisterEstimate estimateRegisters(const ptx::Module& module, const ptx::KernelLayout& layout,
                                   uint32_t threads) {
  uint32_t wanted = kLeastRegisters;
  for (const uint32_t index : layout.functions) {
    wanted = std::max(wanted, peakPressure(module.functions[index]) + kReservedRegisters);
  }
  const uint32_t limit = registerLimit(module.functions[layout.functions[0]], threads);
  const uint32_t used = std::min(wanted, std::max(limit, kLeastRegisters));
  return {used, wanted - used};
}

}  // namespace lockstep::profile
