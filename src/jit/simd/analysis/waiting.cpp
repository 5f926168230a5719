#include "jit/simd/analysis/waiting.h"

namespace lockstep::simd {
namespace {

/// A compare-and-swap that expects what it saw last time fails only if another thread got ahead.
bool isRetry(const Instruction& poll, const Loop& loop) {
  const auto* swap = dyn_cast<AtomicCmpXchgInst>(&poll);
  if (swap == nullptr) return false;
  const auto withoutCasts = [](const Value* value) {
    while (isa<CastInst, ExtractValueInst, FreezeInst>(value)) {
      value = cast<Instruction>(value)->getOperand(0);
    }
    return value;
  };
  const auto* expected = dyn_cast<PHINode>(withoutCasts(swap->getCompareOperand()));
  if (expected == nullptr) return false;
  const Loop* inner = &loop;
  while (inner->getHeader() != expected->getParent()) {
    const auto next = find_if(*inner, [&](const Loop* child) { return child->contains(swap); });
    if (next == inner->end()) return false;
    inner = *next;
  }
  return withoutCasts(expected->getIncomingValueForBlock(inner->getLoopLatch())) == swap;
}

/// Follows what the poll's result influences inside the loop: values, branches and private memory.
class Influence {
 public:
  Influence(const Flow& flow, const Loop& loop) : flow_(flow), loop_(loop) {}

  /// What earlier polls influenced is known to be harmless, and is not followed again.
  bool reachesExit(Instruction& poll) {
    add(&poll);
    while (!open_.empty()) {
      Instruction* instruction = open_.pop_back_val();
      for (User* user : instruction->users()) add(cast<Instruction>(user));
      if (isa<StoreInst>(instruction)) addLoadsAfter(*instruction);
      if (!isa<BranchInst>(instruction)) continue;

      const Divergence divergence = followBranch(flow_, instruction->getParent());
      if (is_contained(divergence.loops, &loop_)) return true;
      for (BasicBlock* join : divergence.joins) {
        for (PHINode& phi : join->phis()) add(&phi);
      }
      for (BasicBlock* block : divergence.blocks) {
        for (Instruction& store : *block) {
          if (isa<StoreInst>(store)) add(&store);
        }
      }
    }
    return false;
  }

 private:
  void add(Instruction* instruction) {
    if (loop_.contains(instruction) && seen_.insert(instruction).second) {
      open_.push_back(instruction);
    }
  }

  void addLoadsAfter(Instruction& store) {
    const Access written = *Access::of(store);
    if (!written.isPrivate()) return;
    for (BasicBlock* block : loop_.blocks()) {
      for (Instruction& load : *block) {
        if (!isa<LoadInst>(load)) continue;
        const Access read = *Access::of(load);
        const bool isOtherVariable =
            read.address != written.address &&
            (isa<Constant>(read.address) || isa<Constant>(written.address));
        if (read.space == written.space && !isOtherVariable) add(&load);
      }
    }
  }

  const Flow& flow_;
  const Loop& loop_;
  SmallPtrSet<Instruction*, 16> seen_;
  SmallVector<Instruction*> open_;
};

const Instruction* decidingPoll(const Flow& flow, const Loop& loop) {
  Influence influence(flow, loop);
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      if (isPoll(instruction) && !isRetry(instruction, loop) &&
          influence.reachesExit(instruction)) {
        return &instruction;
      }
    }
  }
  return nullptr;
}

}  // namespace

bool isPoll(const Instruction& instruction) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    return Space{update->getPointerAddressSpace()} != kFrame;
  }
  return isa<AtomicCmpXchgInst>(instruction) ||
         (isa<LoadInst>(instruction) && (instruction.isVolatile() || instruction.isAtomic()));
}

SmallVector<WaitingLoop> findWaitingLoops(const Flow& flow) {
  SmallVector<WaitingLoop> waiting;
  for (const Loop* loop : flow.loops().getLoopsInPreorder()) {
    if (const Instruction* poll = decidingPoll(flow, *loop)) waiting.push_back({loop, poll});
  }
  return waiting;
}

}  // namespace lockstep::simd
