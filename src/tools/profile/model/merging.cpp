#include "tools/profile/model/merging.h"

#include <bit>
#include <map>
#include <utility>

#include "tools/profile/model/operands.h"
#include "tools/profile/model/sums.h"

namespace lockstep::profile {
namespace {

using ptx::Instruction;
using ptx::Opcode;
using ptx::Operand;

/// Loads or stores that wait for their neighbours, by aligned stretch of 8 or 16 bytes.
class Pending {
 public:
  Pending(MergedAccesses& merged, bool areLoads) : merged_(merged), areLoads_(areLoads) {}

  void add(const Instruction& instruction, const Sum& address, LowBits low, uint32_t bytes) {
    const uint32_t stretch = low.known >= 4 ? 16 : 8;
    if (low.known < 3 || bytes >= stretch) return;
    const uint32_t offset = low.value % stretch;
    const uint32_t words = ((1U << bytes / 4) - 1) << offset / 4;
    stretches_[address.terms][{address.constant - offset, stretch}].push_back(
        {&instruction, words});
  }

  /// Nothing moves past an access that may overlap it.
  void closeBefore(const Sum& address) {
    std::erase_if(stretches_, [&](const auto& entry) {
      if (entry.first != address.terms) close(entry.second);
      return entry.first != address.terms;
    });
  }

  void closeAll() {
    for (const auto& [terms, stretches] : stretches_) close(stretches);
    stretches_.clear();
  }

 private:
  struct Member {
    const Instruction* instruction;
    uint32_t words;  ///< A bit for each word of the stretch that it touches.
  };
  using Stretches = std::map<std::pair<uint64_t, uint32_t>, std::vector<Member>>;

  void close(const Stretches& stretches) {
    for (const auto& [start, members] : stretches) {
      uint32_t words = 0;
      for (const Member& member : members) words |= member.words;
      if (std::popcount(words) >= (areLoads_ ? 3 : 4)) {
        merge(members, 0b1111);
        continue;
      }
      for (const uint32_t half : {0b0011U, 0b1100U}) {
        if ((words & half) == half) merge(members, half);
      }
    }
  }

  void merge(const std::vector<Member>& members, uint32_t words) {
    uint32_t bytes = std::popcount(words) * 4;
    for (const Member& member : members) {
      if ((member.words & words) != 0) merged_[member.instruction] = {std::exchange(bytes, 0)};
    }
  }

  MergedAccesses& merged_;
  bool areLoads_;
  std::map<Sum::Terms, Stretches> stretches_;  ///< By the terms of their addresses.
};

/// Whether shared-memory accesses must stay on their side of an instruction that is no candidate.
bool separates(const ptx::Mnemonic& mnemonic) {
  using enum ptx::Kind;
  if (mnemonic.form == nullptr) return true;
  const ptx::Kind kind = mnemonic.form->kind;
  if (kind == Control || kind == Barrier || kind == MemoryBarrier) return true;
  return (kind == Memory || kind == Atomic) &&
         (mnemonic.space == ptx::Space::Shared || mnemonic.space == ptx::Space::Generic);
}

bool isCandidate(const Instruction& instruction) {
  const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
  return (mnemonic.opcode == Opcode::Ld || mnemonic.opcode == Opcode::St) &&
         mnemonic.form != nullptr && mnemonic.space == ptx::Space::Shared && !instruction.guard &&
         mnemonic.order == ptx::Order::Weak;
}

}  // namespace

MergedAccesses findMergedAccesses(const ptx::Function& function, const ptx::KernelLayout& layout) {
  MergedAccesses merged;
  Sums sums(function, layout);
  Pending loads(merged, true), stores(merged, false);
  const auto closeAll = [&] {
    loads.closeAll();
    stores.closeAll();
  };
  const BranchTargets targets(function);
  for (const ptx::Statement& statement : function.body) {
    if (targets.contains(statement)) {
      closeAll();
      sums.enterBlock();
    }
    const auto* instruction = std::get_if<Instruction>(&statement);
    if (instruction == nullptr) continue;
    const ptx::Mnemonic& mnemonic = *instruction->mnemonic;
    if (isCandidate(*instruction)) {
      const bool isLoad = mnemonic.opcode == Opcode::Ld;
      const Operand& operand = instruction->operands[isLoad ? 1 : 0];
      Sum address = sums.of(operand);
      const std::optional<uint64_t> fixed = sums.fixedAddress(address);
      if (fixed) address = {{}, *fixed};
      const LowBits low = fixed ? exactly(*fixed) : sums.lowBitsOf(operand);
      const uint32_t bytes = ptx::bytesOf(mnemonic.types[0]) * mnemonic.vectorLength;
      if (!isLoad) loads.closeBefore(address);
      stores.closeBefore(address);
      if (bytes >= 4) (isLoad ? loads : stores).add(*instruction, address, low, bytes);
    } else if (separates(mnemonic)) {
      closeAll();
    }
    sums.step(*instruction);
  }
  closeAll();
  return merged;
}

}  // namespace lockstep::profile
