// The order in which lanes that have parted are run until they meet again.
//
// Blocks stand in a row: each after its predecessors, and each loop in one piece, followed by a
// step at which it repeats. The exit comes last. Always running the earliest step that has lanes
// brings them together as soon as the control flow allows. The analyses and the emitted code follow
// the same row, which is why they agree on where lanes meet.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "jit/simd/ir.h"

namespace lockstep::simd {

/// Needs reducible control flow with loops in LLVM's simplified form.
class Flow {
 public:
  struct Step {
    BasicBlock* block;
    bool repeats;  ///< The back edge to `block`, rather than the block.
  };

  explicit Flow(Function& function);

  ArrayRef<BasicBlock*> blocks() const { return blocks_; }
  const Step& at(unsigned position) const { return steps_[position]; }
  unsigned position(const BasicBlock* block) const { return positions_.at(block); }
  unsigned repeatPosition(const Loop* loop) const { return repeats_.at(loop); }
  /// Where an edge leads.
  unsigned target(const BasicBlock* from, const BasicBlock* to) const;

  Loop* loopOf(const BasicBlock* block) const { return loops_.getLoopFor(block); }
  /// The loop that `block` is the header of, or null.
  Loop* loopAt(const BasicBlock* block) const;
  const LoopInfo& loops() const { return loops_; }
  bool dominates(const BasicBlock* a, const BasicBlock* b) const { return tree_.dominates(a, b); }

 private:
  void arrange(ArrayRef<BasicBlock*> order, const Loop* scope);

  DominatorTree tree_;
  LoopInfo loops_;
  SmallVector<Step> steps_;
  SmallVector<BasicBlock*> blocks_;
  DenseMap<const BasicBlock*, unsigned> positions_;
  DenseMap<const Loop*, unsigned> repeats_;
};

/// What follows when lanes disagree at a branch, up to the block where all meet again.
struct Divergence {
  SmallSetVector<BasicBlock*, 8> blocks;  ///< Run by only some of the lanes.
  SmallVector<BasicBlock*> joins;         ///< Entered over different edges, or at different times.
  SmallVector<const Loop*> loops;         ///< Left by lanes in different iterations.
  SmallVector<BasicBlock*> sides[2];      ///< Reached through one successor only.
};

/// Lanes that go to a block outside `within` are forgotten.
Divergence followBranch(const Flow& flow, BasicBlock* branch,
                        function_ref<bool(BasicBlock*)> within = nullptr);

/// The condition of the block's two-way branch, or null.
Value* conditionOf(const BasicBlock* block);

}  // namespace lockstep::simd
