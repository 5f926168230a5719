// LLVM gives `while (i < most && !done(x)) x = step(x);` an exit for each test. A branch costs a
// GPU more than the arithmetic that it skips once, and only a loop of one block can run in batches.
#include "compiler/tune/ir.h"
#include "compiler/tune/passes.h"

namespace lockstep::tune {
namespace {

constexpr size_t kLongestExit = 12;

Value* goesTo(BranchInst& branch, const BasicBlock* target, IRBuilder<>& builder) {
  Value* condition = branch.getCondition();
  return branch.getSuccessor(0) == target ? condition : builder.CreateNot(condition);
}

BasicBlock* otherSuccessor(const BasicBlock& block, const BasicBlock* known) {
  const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  if (branch == nullptr || branch->isUnconditional() || !is_contained(successors(&block), known)) {
    return nullptr;
  }
  return branch->getSuccessor(branch->getSuccessor(0) == known ? 1 : 0);
}

void joinExitsOf(BasicBlock& latch) {
  BasicBlock* header = latch.getSinglePredecessor();
  BasicBlock* exit = header != nullptr ? otherSuccessor(*header, &latch) : nullptr;
  if (exit == nullptr || exit == header || exit != otherSuccessor(latch, header) ||
      latch.size() > kLongestExit || !all_of(drop_end(latch), isArithmetic)) {
    return;
  }
  auto* first = cast<BranchInst>(header->getTerminator());
  auto* second = cast<BranchInst>(latch.getTerminator());
  header->splice(header->end(), &latch);
  IRBuilder<> builder(second);
  Value* passesFirst = goesTo(*first, &latch, builder);
  for (PHINode& result : exit->phis()) {
    Value* late = result.removeIncomingValue(&latch, false);
    result.setIncomingValueForBlock(
        header, builder.CreateSelect(passesFirst, late, result.getIncomingValueForBlock(header)));
  }
  builder
      .CreateCondBr(builder.CreateLogicalAnd(passesFirst, goesTo(*second, header, builder)), header,
                    exit)
      ->copyMetadata(*second, {LLVMContext::MD_loop});
  header->replacePhiUsesWith(&latch, header);
  first->eraseFromParent();
  second->eraseFromParent();
  latch.eraseFromParent();
}

}  // namespace

void joinExits(Function& function) {
  for (BasicBlock& block : make_early_inc_range(function)) joinExitsOf(block);
}

}  // namespace lockstep::tune
