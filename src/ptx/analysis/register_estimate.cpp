#include "ptx/analysis/register_estimate.h"

#include <cstring>
#include <numeric>

#include "gpus/model.h"
#include "ptx/analysis/register_uses.h"
#include "ptx/special_registers.h"
#include "support/bits.h"

namespace lockstep::ptx {
namespace {

constexpr uint32_t kLeastRegisters = 16;
constexpr uint32_t kReservedRegisters = 4;
constexpr uint32_t kRegisterGranule = 8;
/// Each quarter of a multiprocessor has its own registers, for whole warps.
constexpr uint32_t kThreadGranule = 4 * 32;

struct Lifetime {
  size_t first = SIZE_MAX;
  size_t last = 0;
  size_t lastWrite = 0;
  bool holdsData = false;  ///< Counters and pointers may be merged, or be shared by a warp.
  bool isLoaded = false;
  bool varies = false;  ///< Else it is a parameter, a constant or the like, and needs no register.
};

bool isPerThread(const Operand& operand) {
  if (operand.kind != Operand::Kind::Special) return false;
  const Special meaning = kSpecialRegisters[operand.index].meaning;
  return meaning != Special::BlockSize && meaning != Special::BlockIndex &&
         meaning != Special::GridSize;
}

/// Machine code reads these from constant memory, or recomputes them in uniform registers.
bool givesFixedValue(const Instruction& instruction, const std::vector<Lifetime>& lifetimes) {
  const Mnemonic& mnemonic = *instruction.mnemonic;
  if (mnemonic.opcode == Opcode::Ld) {
    if (mnemonic.space != Space::Param && mnemonic.space != Space::Const) return false;
  } else if (mnemonic.form->kind != Kind::Move && mnemonic.form->kind != Kind::Integer &&
             mnemonic.form->kind != Kind::Bitwise && mnemonic.opcode != Opcode::Cvt) {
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

bool computesData(const Instruction& instruction, const std::vector<Lifetime>& lifetimes) {
  const Mnemonic& mnemonic = *instruction.mnemonic;
  if (mnemonic.opcode == Opcode::Ld)
    return mnemonic.space != Space::Param && mnemonic.space != Space::Const;
  bool isData = mnemonic.opcode == Opcode::Xor || mnemonic.form->kind == Kind::Float ||
                mnemonic.form->kind == Kind::Matrix;
  forEachSource(instruction, [&](uint32_t index) { isData |= lifetimes[index].holdsData; });
  return isData;
}

/// The first and the last statement of each loop. A branch backwards may also be the return from a
/// rare case that was put at the end; that is entered from before the place that it returns to.
std::map<size_t, size_t> loopsOf(const Function& function) {
  std::vector<size_t> labelAt(function.labels.size(), SIZE_MAX),
      lastBranchTo(function.labels.size());
  std::map<size_t, size_t> loops;
  std::map<size_t, size_t> enteredFrom = {{0, 0}};  // For each run of statements, by its start.
  for (size_t at = 0; at < function.body.size(); ++at) {
    if (const auto* label = std::get_if<LabelDefinition>(&function.body[at])) {
      labelAt[label->index] = at;
      auto& [start, from] = *enteredFrom.rbegin();
      if (lastBranchTo[label->index] < start) from = std::max(from, lastBranchTo[label->index]);
    }
    const auto* branch = std::get_if<Instruction>(&function.body[at]);
    if (branch == nullptr ||
        (branch->mnemonic->opcode != Opcode::Bra && branch->mnemonic->opcode != Opcode::Ret))
      continue;
    for (const Operand& target : branch->operands) {
      lastBranchTo[target.index] = at;
      const size_t head = labelAt[target.index];
      size_t reached = at;
      while (reached >= head && std::prev(enteredFrom.upper_bound(reached))->first > head) {
        reached = std::prev(enteredFrom.upper_bound(reached))->second;
      }
      if (reached >= head) loops[head] = at;
    }
    if (!branch->guard) enteredFrom[at + 1] = 0;
  }
  return loops;
}

/// The most 32-bit words that are live at once, taking each to live from its first mention to its
/// last, and through any loop that it enters. An assembler can reorder work to need fewer, but it
/// must hold the data that one round of a loop passes to the next, or that was loaded for the loop.
RegisterDemand peakPressure(const Function& function) {
  std::vector<Lifetime> lifetimes(function.registers.size());
  const std::map<size_t, size_t> loops = loopsOf(function);
  for (size_t at = 0; at < function.body.size(); ++at) {
    const Statement& statement = function.body[at];
    const auto* instruction = std::get_if<Instruction>(&statement);
    if (instruction == nullptr) continue;
    forEachResult(*instruction, [&](uint32_t index) {
      Lifetime& life = lifetimes[index];
      life.lastWrite = at;
      life.holdsData |= computesData(*instruction, lifetimes);
      life.isLoaded = instruction->mnemonic->opcode == Opcode::Ld;
      life.varies |= life.first != SIZE_MAX || !givesFixedValue(*instruction, lifetimes);
    });
    forEachOperand(instruction->operands, [&](const Operand& operand) {
      if (operand.kind != Operand::Kind::Register) return;
      lifetimes[operand.index].first = std::min(lifetimes[operand.index].first, at);
      lifetimes[operand.index].last = at;
    });
  }

  std::vector<int32_t> change(function.body.size() + 1);
  std::map<size_t, uint32_t> carried = {{0, 0}};
  for (size_t index = 0; index < lifetimes.size(); ++index) {
    auto [first, last, lastWrite, holdsData, isLoaded, varies] = lifetimes[index];
    const Type type = function.registers[index].type;
    if (!varies || type == Type::Pred) continue;
    const auto words = static_cast<int32_t>((bitsOf(type) + 31) / 32);
    const auto end = loops.upper_bound(last);
    for (auto loop = loops.upper_bound(first); loop != end; ++loop) {
      const size_t mention = isLoaded ? lifetimes[index].last : lastWrite;
      if (holdsData && loop->first < mention && mention < loop->second)
        carried[loop->first] += words;
      last = std::max(last, loop->second);
    }
    change[first] += words;
    change[last] -= words;
  }
  std::partial_sum(change.begin(), change.end(), change.begin());
  return {std::ranges::max_element(carried, {}, [](auto loop) { return loop.second; })->second,
          static_cast<uint32_t>(std::ranges::max(change))};
}

}  // namespace

RegisterDemand estimateRegisters(const Module& module, const KernelLayout& layout) {
  const std::string& name = module.functions[layout.functions[0]].name;
  RegisterDemand demand = {kLeastRegisters, kLeastRegisters};
  if (const auto mark = module.variableIndex.find(std::string(kDemandPrefix) + name);
      mark != module.variableIndex.end()) {
    const auto& bytes = module.variables[mark->second].initialBytes;
    std::memcpy(&demand, bytes.data(), std::min(bytes.size(), sizeof demand));
    return demand;
  }
  for (const uint32_t index : layout.functions) {
    const auto [least, likely] = peakPressure(module.functions[index]);
    demand.least = std::max(demand.least, least + kReservedRegisters);
    demand.likely = std::max(demand.likely, likely + kReservedRegisters);
  }
  return demand;
}

uint32_t registerLimit(const Function& kernel) {
  uint32_t limit = kernel.maxRegisters.value_or(kMostRegisters);
  if (const auto bound = kernel.maxThreads ? kernel.maxThreads : kernel.requiredThreads) {
    const uint64_t threads = roundUp(uint64_t{(*bound)[0]} * (*bound)[1] * (*bound)[2], 32);
    limit = std::min(limit, registersToFit(threads * kernel.minBlocks.value_or(1)));
  }
  return std::clamp(limit, kLeastRegisters, kMostRegisters);
}

uint32_t registersToFit(uint64_t threads) {
  const uint32_t share =
      gpus::kRegistersPerProcessor / roundUp(std::max<uint64_t>(threads, 1), kThreadGranule);
  return std::min(kMostRegisters, share / kRegisterGranule * kRegisterGranule);
}

uint32_t threadsThatFit(uint32_t registers) {
  return gpus::kRegistersPerProcessor / roundUp(std::max(registers, 1U), kRegisterGranule) /
         kThreadGranule * kThreadGranule;
}

}  // namespace lockstep::ptx
