#include "jit/simd/analysis/flow.h"

#include <llvm/ADT/PostOrderIterator.h>

#include <map>

namespace lockstep::simd {

Flow::Flow(Function& function) : tree_(function), loops_(tree_) {
  // An endless loop does not lead to the exit, which could otherwise come before it.
  SmallVector<BasicBlock*> order, exits;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
    (succ_empty(block) ? exits : order).push_back(block);
  order.append(exits);
  arrange(order, nullptr);
}

void Flow::arrange(ArrayRef<BasicBlock*> order, const Loop* scope) {
  for (const auto [index, block] : enumerate(order)) {
    const Loop* loop = loopOf(block);
    if (loop == scope) {
      positions_[block] = steps_.size();
      steps_.push_back({block, false});
      blocks_.push_back(block);
    } else if (loop->getHeader() == block && loop->getParentLoop() == scope) {
      SmallVector<BasicBlock*> body;
      for (size_t next = index; body.size() < loop->getNumBlocks(); ++next) {
        if (loop->contains(order[next])) body.push_back(order[next]);
      }
      arrange(body, loop);
      repeats_[loop] = steps_.size();
      steps_.push_back({block, true});
    }
  }
}

Loop* Flow::loopAt(const BasicBlock* block) const {
  return loops_.isLoopHeader(block) ? loopOf(block) : nullptr;
}

unsigned Flow::target(const BasicBlock* from, const BasicBlock* to) const {
  const Loop* loop = loopAt(to);
  return loop != nullptr && loop->contains(from) ? repeatPosition(loop) : position(to);
}

Divergence followBranch(const Flow& flow, BasicBlock* branch,
                        function_ref<bool(BasicBlock*)> within) {
  Divergence result;
  // Lanes with the same label came the same way. Labels 0 and 1 are the branch's successors.
  std::map<unsigned, unsigned> labels;
  unsigned nextLabel = 2;
  const auto arrive = [&](BasicBlock* from, BasicBlock* to, unsigned label, bool atAnyTime) {
    if (within && !within(to)) return;
    const auto [entry, isFirst] = labels.try_emplace(flow.target(from, to), label);
    if (atAnyTime || (!isFirst && entry->second != label)) {
      entry->second = nextLabel++;
      result.joins.push_back(to);
    }
  };

  for (const auto [side, to] : enumerate(successors(branch))) arrive(branch, to, side, false);
  while (labels.size() > 1) {
    const auto [position, label] = *labels.begin();
    labels.erase(labels.begin());
    const auto [block, repeats] = flow.at(position);
    if (!repeats) {
      result.blocks.insert(block);
      if (label < 2) result.sides[label].push_back(block);
      for (BasicBlock* to : successors(block)) arrive(block, to, label, false);
    } else if (const Loop* loop = flow.loopAt(block); loop->contains(branch)) {
      result.loops.push_back(loop);
      result.blocks.insert_range(loop->blocks());
      SmallVector<Loop::Edge> exits;
      loop->getExitEdges(exits);
      for (const auto& [from, to] : exits) arrive(from, to, label, true);
    }
  }
  return result;
}

Value* conditionOf(const BasicBlock* block) {
  const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
  return branch != nullptr && branch->isConditional() ? branch->getCondition() : nullptr;
}

}  // namespace lockstep::simd
