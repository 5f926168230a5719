#include "jit/simd/variables.h"
#include "jit/simd/regions/schedule_choice.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace lockstep::simd {
namespace {

SmallVector<Instruction*> accessesOf(AllocaInst& variable) {
  return map_to_vector(variable.users(), [](User* user) { return cast<Instruction>(user); });
}

class Promoter {
 public:
  Promoter(Function& function, Lifetime lifetime)
      : tree_(function), loops_(tree_), lifetime_(lifetime) {
    tree_.updateDFSNumbers();
  }

  void run(ArrayRef<AllocaInst*> variables) const {
    // These come first, since a new instruction makes LLVM number its block again.
    SmallVector<AllocaInst*> rest;
    for (AllocaInst* variable : variables) {
      forwardOnlyStore(accessesOf(*variable));
      if (variable->use_empty())
        variable->eraseFromParent();
      else
        rest.push_back(variable);
    }
    for (AllocaInst* variable : rest) {
      promote(*variable);
      variable->eraseFromParent();
    }
  }

 private:
  void promote(AllocaInst& variable) const {
    auto accesses = accessesOf(variable);
    Type* type = variable.getAllocatedType();
    Value* nothing = lifetime_ == Lifetime::Any ? UndefValue::get(type) : PoisonValue::get(type);
    // The search for what a load sees ends here at the latest.
    accesses.push_back(
        new StoreInst(nothing, &variable, blockBefore(accesses)->getFirstInsertionPt()));
    SSAUpdater updater;
    LoadAndStorePromoter(accesses, updater).run(accesses);
  }

  /// Most variables are written once, before all their reads.
  void forwardOnlyStore(ArrayRef<Instruction*> accesses) const {
    const auto* store = find_if(accesses, IsaPred<StoreInst>);
    const auto seesIt = [&](Instruction* access) {
      return access == *store || (isa<LoadInst>(access) && tree_.dominates(*store, access));
    };
    if (store == accesses.end() || !all_of(accesses, seesIt)) return;
    for (Instruction* access : accesses) {
      if (access != *store) replace(access, (*store)->getOperand(0));
    }
    (*store)->eraseFromParent();
  }

  /// The last block before all accesses at which the variable holds nothing.
  BasicBlock* blockBefore(ArrayRef<Instruction*> accesses) const {
    BasicBlock* block = accesses[0]->getParent();
    for (Instruction* access : accesses) {
      if (!tree_.dominates(block, access->getParent()))
        block = tree_.findNearestCommonDominator(block, access->getParent());
    }
    while (const Loop* loop = loops_.getLoopFor(block)) {
      const auto isWithin = [&](Instruction* access) { return loop->contains(access); };
      if (lifetime_ == Lifetime::OneIteration && all_of(accesses, isWithin)) break;
      block = tree_[loop->getHeader()]->getIDom()->getBlock();
    }
    return block;
  }

  DominatorTree tree_;
  LoopInfo loops_;
  Lifetime lifetime_;
};

}  // namespace

void promoteVariables(Function& function, Lifetime lifetime) {
  EliminateUnreachableBlocks(function);
  // LoopInfo does not know a cycle with several entries.
  if (lifetime == Lifetime::Any && !isReducible(function)) return;
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && isAllocaPromotable(variable)) variables.push_back(variable);
  }
  Promoter(function, lifetime).run(variables);
}

}  // namespace lockstep::simd
