#include "jit/simd/regions/order_chains.h"

#include <llvm/IR/PatternMatch.h>

namespace lockstep::simd {
namespace {

bool storesToFrame(Instruction& instruction) {
  return isa<StoreInst>(instruction) && Access::of(instruction)->space == kFrame;
}

/// The start of the slot, if the access goes to a threadElement().
const Value* arrayOf(Instruction& access) {
  using namespace PatternMatch;
  Constant* start = nullptr;
  return match(Access::of(access)->address,
               m_Add(m_Mul(m_Value(), m_Constant()), m_Constant(start)))
             ? start
             : nullptr;
}

class Sinker {
 public:
  /// Walks backwards, and moves each instruction to just before the first that needs it.
  void run(BasicBlock& block) {
    const auto order = to_vector(make_pointer_range(block));
    for (const auto [index, instruction] : enumerate(order)) ranks_[instruction] = index;
    for (Instruction* instruction : reverse(order)) {
      if (instruction->mayWriteToMemory()) noteWrite(*instruction);
      if (Instruction* limit = limitOf(*instruction); limit && !instruction->use_empty())
        sink(*instruction, limit);
    }
  }

 private:
  void noteWrite(Instruction& write) {
    if (storesToFrame(write) && arrayOf(write)) {
      nextStores_[arrayOf(write)] = &write;
    } else if (!isa<StoreInst>(write) || Access::of(write)->space != kScalars) {
      nextOtherWrite_ = &write;
    }
  }

  Instruction* earlier(Instruction* a, Instruction* b) const {
    return b != nullptr && ranks_.lookup(b) < ranks_.lookup(a) ? b : a;
  }

  /// The instruction that this one must stay in front of, or null if it must not move.
  Instruction* limitOf(Instruction& instruction) const {
    Instruction* end = instruction.getParent()->getTerminator();
    if (isArithmetic(instruction)) return end;
    if (!isa<LoadInst>(instruction) || instruction.isVolatile()) return nullptr;
    const Space space = Access::of(instruction)->space;
    if (space == Space::Generic || (space == kFrame && !arrayOf(instruction))) return nullptr;
    return earlier(earlier(end, nextOtherWrite_),
                   space == kFrame ? nextStores_.lookup(arrayOf(instruction)) : nullptr);
  }

  /// An instruction takes the rank of the one that it moves to, and stands first among those.
  void sink(Instruction& instruction, Instruction* limit) {
    for (User* user : instruction.users()) {
      auto* use = cast<Instruction>(user);
      if (use->getParent() == instruction.getParent() && !isa<PHINode>(use))
        limit = earlier(limit, use);
    }
    const size_t rank = ranks_[&instruction] = ranks_.lookup(limit);
    Instruction*& first = firsts_.try_emplace(rank, limit).first->second;
    instruction.moveBefore(first->getIterator());
    first = &instruction;
  }

  DenseMap<const Instruction*, size_t> ranks_;
  DenseMap<size_t, Instruction*> firsts_;
  DenseMap<const Value*, Instruction*> nextStores_;
  Instruction* nextOtherWrite_ = nullptr;
};

}  // namespace

void orderChains(Function& region, unsigned registers) {
  for (BasicBlock& block : region) {
    if (count_if(block, storesToFrame) > registers) Sinker().run(block);
  }
}

}  // namespace lockstep::simd
