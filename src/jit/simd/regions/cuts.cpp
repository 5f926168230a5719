#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "jit/simd/analysis/shape_analysis.h"
#include "jit/simd/analysis/waiting.h"
#include "jit/simd/regions/regions.h"
#include "jit/simd/regions/schedule_choice.h"

namespace lockstep::simd {
namespace {

using abi::Wait;
using Waits = DenseMap<BasicBlock*, Wait>;

/// Adds a head wherever two regions would meet, unless the block `mayBeCopied` into both. Returns
/// the heads in an order in which lanes that run the earliest region first find together again.
Heads separate(Function& kernel, Waits waits, function_ref<bool(BasicBlock*)> mayBeCopied) {
  waits.try_emplace(&kernel.getEntryBlock(), Wait::Nothing);
  auto order = to_vector(ReversePostOrderTraversal<Function*>(&kernel));
  if (isReducible(kernel)) order.assign(Flow(kernel).blocks());

  constexpr BasicBlock* kSeveral = nullptr;
  for (size_t count = 0; count != waits.size();) {
    count = waits.size();
    DenseMap<BasicBlock*, BasicBlock*> headOf;
    for (BasicBlock* block : order) {
      if (waits.contains(block)) headOf[block] = block;
      BasicBlock* head = headOf.lookup(block);
      for (BasicBlock* to : successors(block)) {
        if (waits.contains(to)) continue;
        BasicBlock*& known = headOf.try_emplace(to, head).first->second;
        if (known != head) known = kSeveral;
        if (known == kSeveral && !mayBeCopied(to)) waits[to] = Wait::Nothing;
      }
    }
  }
  Heads heads;
  for (BasicBlock* block : order) {
    if (waits.contains(block)) heads[block] = waits[block];
  }
  return heads;
}

/// Hands the operation to the scheduler, and returns the block that takes its result.
BasicBlock* delegate(CallInst& call) {
  IRBuilder<> builder(&call);
  for (const auto [index, operand] : enumerate(call.args())) {
    const size_t start =
        offsetof(abi::GeneralFrame, operands) + index * sizeof(abi::GeneralFrame::operands[0]);
    Value* word = builder.CreateZExt(operand, builder.getInt32Ty());
    builder.CreateStore(word, threadElement(builder, start));
  }
  BasicBlock* after = call.getParent()->splitBasicBlock(&call);
  builder.SetInsertPoint(&call);
  replace(&call,
          call.use_empty()
              ? nullptr
              : builder.CreateLoad(call.getType(),
                                   threadElement(builder, offsetof(abi::GeneralFrame, result))));
  return after;
}

/// Cycles that must let other threads run, or that the vectoriser cannot handle.
Waits cutCycles(Function& kernel) {
  Waits waits;
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> yields;
  if (isReducible(kernel)) {
    const Flow flow(kernel);
    for (const WaitingLoop& waiting : findWaitingLoops(flow)) {
      yields.emplace_back(waiting.loop->getLoopLatch(), waiting.loop->getHeader());
    }
  } else {
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
    FindFunctionBackedges(kernel, backEdges);
    const DominatorTree tree(kernel);
    for (const auto& [from, to] : backEdges) {
      if (!tree.dominates(to, from)) waits[const_cast<BasicBlock*>(to)] = Wait::Nothing;
    }
    // Without loops to analyse, any cycle may be the one that waits.
    if (any_of(instructions(kernel), isPoll)) yields = backEdges;
  }
  for (const auto& [from, to] : yields) {
    BasicBlock* edge = SplitBlockPredecessors(const_cast<BasicBlock*>(to),
                                              {const_cast<BasicBlock*>(from)}, ".yield");
    waits[edge] = Wait::Others;
  }
  return waits;
}

}  // namespace

std::optional<Wait> waitAt(const Instruction& instruction) {
  switch (markerOf(&instruction).value_or(Marker::Exit)) {
    case Marker::Barrier: return Wait::Barrier;
    case Marker::BarrierArrive: return Wait::Arrive;
    case Marker::WarpSync: return Wait::WarpSync;
    case Marker::Shuffle: return Wait::Shuffle;
    case Marker::Ballot: return Wait::Ballot;
    case Marker::Match: return Wait::Match;
    case Marker::Reduce: return Wait::Reduce;
    default: return std::nullopt;
  }
}

Cuts cutAtBarriers(Function& kernel) {
  Waits waits;
  const auto barriers = callsOf(kernel, Marker::Barrier);
  // From the back, so that each instruction moves once.
  for (CallInst* barrier : reverse(barriers)) {
    waits[barrier->getParent()->splitBasicBlock(barrier->getNextNode())] = Wait::Barrier;
  }
  const auto before = blocksBeforeBarriers(kernel);
  for (CallInst* barrier : barriers) barrier->eraseFromParent();

  Cuts cuts{.inStep = true};
  // Only some threads come to these blocks, so no region may begin at one.
  SmallPtrSet<BasicBlock*, 16> forSome;
  if (!barriers.empty()) {
    const Flow flow(kernel);
    const auto shapes = ShapeAnalysis::acrossBlock(flow);
    const auto isBefore = [&](BasicBlock* block) { return before.contains(block); };
    for (BasicBlock* block : flow.blocks()) {
      const Divergence* divergence = shapes.divergenceAt(block);
      if (divergence == nullptr) continue;
      if (any_of(divergence->blocks, [&](BasicBlock* other) { return waits.contains(other); })) {
        cuts.exitsEarly = true;
        forSome.insert_range(followBranch(flow, block, isBefore).blocks);
      } else {
        forSome.insert_range(divergence->blocks);
      }
    }
  }
  // A thread that leaves early cannot wait for the others, so it takes its own copy of the way out.
  cuts.heads = separate(kernel, waits, [&](BasicBlock* block) {
    return succ_empty(block) || forSome.contains(block) ||
           (cuts.exitsEarly && !before.contains(block));
  });
  return cuts;
}

Cuts cutAtEveryWait(Function& kernel) {
  Waits waits = cutCycles(kernel);
  const auto all = to_vector(make_pointer_range(instructions(kernel)));
  for (Instruction* instruction : reverse(all)) {
    if (const auto wait = waitAt(*instruction))
      waits[delegate(cast<CallInst>(*instruction))] = *wait;
  }
  return {separate(kernel, waits, [](BasicBlock* block) { return succ_empty(block); })};
}

}  // namespace lockstep::simd
