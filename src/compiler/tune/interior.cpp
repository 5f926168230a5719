// A stencil tests each of its taps against the edges of the array. The tests use up the GPU's seven
// predicate registers, after which its loads wait for one another. Nearly all warps are far from
// any edge, so they ask once, and take a copy of the taps without tests:
//
//   if (x > 0) sum += a[x - 1];        if (all lanes: x > 0 && ... && x + 1 < n) {
//   ...                                  sum += a[x - 1]; ... sum += a[x + 1];
//   if (x + 1 < n) sum += a[x + 1];    } else { the same as on the left }
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "compiler/tune/ir.h"
#include "compiler/tune/passes.h"

namespace lockstep::tune {
namespace {

constexpr size_t kLeastTaps = 7, kMostInstructions = 1500;

/// `if (condition) body`, at the end of `test`. The next tap's test is this one's `join`.
struct Tap {
  BasicBlock *test, *body, *join;

  BranchInst& branch() const { return *cast<BranchInst>(test->getTerminator()); }
};

std::optional<Tap> tapAfter(BasicBlock* test) {
  const auto* branch = dyn_cast<BranchInst>(test->getTerminator());
  if (branch == nullptr || branch->isUnconditional()) return std::nullopt;
  for (const unsigned side : {0, 1}) {
    BasicBlock *body = branch->getSuccessor(side), *join = branch->getSuccessor(1 - side);
    if (body->getSinglePredecessor() == test && body->getSingleSuccessor() == join &&
        join->hasNPredecessors(2) && !isa<PHINode>(body->front()) &&
        any_of(*body, IsaPred<LoadInst>) && none_of(*body, isCollective)) {
      return Tap{test, body, join};
    }
  }
  return std::nullopt;
}

class Stencil {
 public:
  explicit Stencil(BasicBlock* first) {
    for (auto tap = tapAfter(first); tap; tap = tapAfter(tap->join)) {
      if (!taps_.empty() && !addTest(*tap)) break;
      taps_.push_back(*tap);
      inside_.insert(tap->body);
    }
  }

  ArrayRef<Tap> taps() const { return taps_; }

  void addInterior() {
    BasicBlock* start = taps_.front().test;
    BasicBlock* end = taps_.back().join;
    BasicBlock* edge = taps_.front().test = start->splitBasicBlock(start->getTerminator());
    BasicBlock* interior = BasicBlock::Create(start->getContext(), "", start->getParent(), edge);
    start->getTerminator()->eraseFromParent();
    IRBuilder<> builder(start);
    Value* lanes = builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {});
    builder.CreateCondBr(
        builder.CreateIntrinsic(Intrinsic::nvvm_vote_all_sync, {lanes, testAll(builder)}), interior,
        edge);

    builder.SetInsertPoint(interior);
    Copy copy;
    for (const Tap& tap : taps_) {
      for (BasicBlock* block : {tap.test, tap.body}) {
        for (Instruction& instruction : drop_end(*block)) {
          if (!isa<PHINode>(instruction)) copy.repeat(instruction, builder);
        }
      }
      for (PHINode& phi : tap.join->phis()) {
        Value* value = copy[phi.getIncomingValueForBlock(tap.body)];
        tap.join == end ? phi.addIncoming(value, interior) : copy.set(&phi, value);
      }
    }
    builder.CreateBr(end);
    for (const Tap& tap : taps_) {
      for (Instruction& instruction : *tap.test) joinWithCopy(instruction, copy, interior);
    }
  }

 private:
  /// Takes in the block between two taps, if the second's condition can be known before the first.
  bool addTest(const Tap& tap) {
    size_ += tap.test->size() + tap.body->size();
    inside_.insert(tap.test);
    if (size_ <= kMostInstructions && none_of(*tap.test, isCollective) &&
        canHoist(tap.branch().getCondition())) {
      return true;
    }
    inside_.erase(tap.test);
    return false;
  }

  bool canHoist(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || !inside_.contains(instruction->getParent())) return true;
    if (hoisted_.contains(instruction)) return true;
    if (!isArithmetic(*instruction) ||
        !all_of(instruction->operand_values(), [&](Value* operand) { return canHoist(operand); })) {
      return false;
    }
    return hoisted_.insert(instruction);
  }

  Value* testAll(IRBuilder<>& builder) const {
    Copy early;
    for (Instruction* instruction : hoisted_) early.repeat(*instruction, builder);
    Value* all = builder.getTrue();
    for (const Tap& tap : taps_) {
      Value* condition = early[tap.branch().getCondition()];
      if (tap.branch().getSuccessor(0) != tap.body) condition = builder.CreateNot(condition);
      all = builder.CreateAnd(condition, all);
    }
    return all;
  }

  /// Lets the code after the stencil see a value from whichever way it came.
  void joinWithCopy(Instruction& instruction, const Copy& copy, BasicBlock* interior) const {
    SSAUpdater updater;
    updater.Initialize(instruction.getType(), "");
    updater.AddAvailableValue(instruction.getParent(), &instruction);
    updater.AddAvailableValue(interior, copy[&instruction]);
    for (Use& use : make_early_inc_range(instruction.uses())) {
      if (!inside_.contains(cast<Instruction>(use.getUser())->getParent())) updater.RewriteUse(use);
    }
  }

  SmallVector<Tap> taps_;
  SmallPtrSet<const BasicBlock*, 32> inside_;
  SmallSetVector<Instruction*, 32> hoisted_;  ///< Operands before their users.
  size_t size_ = 0;
};

}  // namespace

void addInteriors(Function& function) {
  SmallPtrSet<const BasicBlock*, 32> taken;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    if (taken.contains(block)) continue;
    Stencil stencil(block);
    for (const Tap& tap : stencil.taps()) taken.insert(tap.test);
    if (stencil.taps().size() >= kLeastTaps) stencil.addInterior();
  }
}

}  // namespace lockstep::tune
