#include "jit/simd/regions/schedule_choice.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "jit/simd/analysis/shape_analysis.h"
#include "jit/simd/analysis/waiting.h"
#include "jit/simd/regions/thread_numbering.h"
#include "support/language.h"

namespace lockstep::simd {
namespace {

using Obstacle = std::optional<std::string>;

Obstacle partialBarrier(Function& kernel, uint32_t threads) {
  for (CallInst* call : callsOf(kernel, Marker::BarrierArrive)) {
    return tr("threads arrive at a barrier without waiting at {0}", placeOf(*call));
  }
  for (CallInst* call : callsOf(kernel, Marker::Barrier)) {
    const auto* count = dyn_cast<ConstantInt>(call->getArgOperand(1));
    if (count == nullptr || (!count->isZero() && count->getZExtValue() < threads)) {
      return tr("the barrier at {0} is for part of the block", placeOf(*call));
    }
  }
  return std::nullopt;
}

/// Threads that exit are no obstacle: the vector schedule switches them off.
Obstacle divergentBarrier(Function& kernel, const Flow& flow) {
  const auto barriers = callsOf(kernel, Marker::Barrier);
  if (barriers.empty()) return std::nullopt;
  const auto shapes = ShapeAnalysis::acrossBlock(flow);
  const auto before = blocksBeforeBarriers(kernel);
  for (BasicBlock* block : flow.blocks()) {
    if (shapes.divergenceAt(block) == nullptr) continue;
    const Divergence divergence =
        followBranch(flow, block, [&](BasicBlock* to) { return before.contains(to); });
    for (CallInst* barrier : barriers) {
      if (divergence.blocks.contains(barrier->getParent())) {
        return tr("whether a thread comes to the barrier at {0} depends on the branch at {1}",
                  placeOf(*barrier), placeOf(block->back()));
      }
    }
  }
  return std::nullopt;
}

SmallVector<Instruction*> meetingsIn(ArrayRef<BasicBlock*> blocks) {
  SmallVector<Instruction*> meetings;
  for (BasicBlock* block : blocks) {
    for (Instruction& call : *block) {
      // Members that come from `activemask` are already here.
      if (meetsWarp(call) && markerOf(call.getOperand(0)) != Marker::ActiveLanes) {
        meetings.push_back(&call);
      }
    }
  }
  return meetings;
}

bool areDisjoint(Value* a, Value* b) {
  using namespace PatternMatch;
  const APInt *left = nullptr, *right = nullptr;
  return match(a, m_Not(m_Specific(b))) || match(b, m_Not(m_Specific(a))) ||
         (match(a, m_APInt(left)) && match(b, m_APInt(right)) && !left->intersects(*right));
}

/// Masked code runs the two sides of a branch one after the other, so they cannot exchange values.
Obstacle meetingAcrossBranch(Function& warp, uint32_t threads) {
  const Flow flow(warp);
  const ShapeAnalysis shapes(flow, LaneLayout::warps(threads));
  for (BasicBlock* block : flow.blocks()) {
    const Divergence* divergence = shapes.divergenceAt(block);
    if (divergence == nullptr) continue;
    const auto others = meetingsIn(divergence->sides[1]);
    for (Instruction* one : meetingsIn(divergence->sides[0])) {
      for (Instruction* other : others) {
        if (markerOf(one) == markerOf(other) &&
            !areDisjoint(one->getOperand(0), other->getOperand(0))) {
          return tr("lanes at {0} may wait for lanes at {1}", placeOf(*one), placeOf(*other));
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace

bool isReducible(Function& kernel) {
  const DominatorTree tree(kernel);
  ReversePostOrderTraversal<const Function*> order(&kernel);
  return !containsIrreducibleCFG<const BasicBlock*>(order, LoopInfo(tree));
}

SmallPtrSet<BasicBlock*, 16> blocksBeforeBarriers(Function& kernel) {
  SmallPtrSet<BasicBlock*, 16> blocks;
  SmallVector<BasicBlock*> open;
  for (CallInst* barrier : callsOf(kernel, Marker::Barrier)) open.push_back(barrier->getParent());
  while (!open.empty()) {
    BasicBlock* block = open.pop_back_val();
    if (blocks.insert(block).second) append_range(open, predecessors(block));
  }
  return blocks;
}

Obstacle obstacleToVectorSchedule(Function& kernel, const Compilation& compilation) {
  const Flow flow(kernel);
  for (const WaitingLoop& waiting : findWaitingLoops(flow)) {
    return tr("a loop waits for another thread at {0}", placeOf(*waiting.poll));
  }
  if (auto obstacle = partialBarrier(kernel, compilation.threads())) return obstacle;
  if (auto obstacle = divergentBarrier(kernel, flow)) return obstacle;
  if (meetingsIn(flow.blocks()).size() < 2) return std::nullopt;

  ValueToValueMapTy copies;
  Function* warp = CloneFunction(&kernel, copies);
  numberThreadsInOneDimension(*warp, compilation.variant.block);
  Obstacle obstacle = meetingAcrossBranch(*warp, compilation.threads());
  warp->eraseFromParent();
  return obstacle;
}

}  // namespace lockstep::simd
