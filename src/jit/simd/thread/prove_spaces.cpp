// A GPU faults if an access leaves its kind of memory. Most accesses plainly cannot, and only the
// others are tested when they run.
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/simd/thread/passes.h"

namespace lockstep::simd {
namespace {

constexpr StringLiteral kUnprovedSpace = "lockstep.check_space";

/// The values that are computed from a generic address of shared or local memory.
DenseSet<const Value*> privatePointers(Function& kernel) {
  SmallVector<const Value*> open;
  for (const Marker window : {Marker::SharedWindow, Marker::LocalWindow}) {
    append_range(open, callsOf(kernel, window));
  }
  DenseSet<const Value*> found;
  while (!open.empty()) {
    const Value* pointer = open.pop_back_val();
    if (!found.insert(pointer).second) continue;
    for (const User* user : pointer->users()) {
      if (isAddition(user) || isa<PHINode, SelectInst, FreezeInst>(user)) open.push_back(user);
    }
  }
  return found;
}

/// Adds to what ScalarEvolution knows the conditions that lead to a block, as `if (t < stride)`.
struct Ranges {
  ScalarEvolution& evolution;
  const DominatorTree& dominators;
  const BasicBlock* block;

  ConstantRange of(Value* value, unsigned depth = 0) const {
    constexpr unsigned kMostDepth = 5, kMostUsers = 64;
    ConstantRange range = anywhere(value);
    if (auto* sum = dyn_cast<BinaryOperator>(value); sum != nullptr && depth < kMostDepth) {
      range =
          range.intersectWith(of(sum->getOperand(0), depth + 1)
                                  .binaryOp(isAddition(sum) ? Instruction::Add : sum->getOpcode(),
                                            of(sum->getOperand(1), depth + 1)));
    }
    if (isa<Constant>(value) || value->hasNUsesOrMore(kMostUsers)) return range;
    for (const Use& use : value->uses()) {
      auto* test = dyn_cast<ICmpInst>(use.getUser());
      const auto outcome = test != nullptr ? outcomeOf(*test) : std::nullopt;
      if (!outcome) continue;
      auto order = use.getOperandNo() == 0 ? test->getPredicate() : test->getSwappedPredicate();
      if (!*outcome) order = CmpInst::getInversePredicate(order);
      range = range.intersectWith(ConstantRange::makeAllowedICmpRegion(
          order, anywhere(test->getOperand(1 - use.getOperandNo()))));
    }
    return range;
  }

  ConstantRange anywhere(Value* value) const {
    return evolution.getSignedRange(evolution.getSCEV(value));
  }

  /// What the condition was on every way to the block.
  std::optional<bool> outcomeOf(Value& condition) const {
    for (User* user : condition.users()) {
      if (auto* branch = dyn_cast<BranchInst>(user)) {
        for (const unsigned side : {0, 1}) {
          if (dominators.dominates({branch->getParent(), branch->getSuccessor(side)}, block))
            return side == 0;
        }
      } else if (PatternMatch::match(user, PatternMatch::m_LogicalAnd()) &&
                 outcomeOf(*user) == true) {
        return true;
      }
    }
    return std::nullopt;
  }
};

}  // namespace

void proveSpaces(Function& kernel, uint32_t dynamicSharedBytes) {
  const TargetLibraryInfoImpl noLibrary(kernel.getParent()->getTargetTriple());
  TargetLibraryInfo library(noLibrary);
  AssumptionCache assumptions(kernel);
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  ScalarEvolution evolution(kernel, library, assumptions, dominators, loops);

  const uint64_t sharedBytes =
      kernel.getFnAttributeAsParsedInteger(lower::kSharedBytesAttribute) + dynamicSharedBytes;
  const DenseSet<const Value*> suspects = privatePointers(kernel);
  for (Instruction& instruction : instructions(kernel)) {
    const auto access = Access::of(instruction);
    if (!access) continue;
    const bool mayStray =
        access->space == Space::Shared
            ? Ranges{evolution, dominators, instruction.getParent()}
                  .of(access->address)
                  .getSignedMax()
                  .sge(sharedBytes)
            : access->space == Space::Global && suspects.contains(access->address);
    if (mayStray) instruction.setMetadata(kUnprovedSpace, MDNode::get(kernel.getContext(), {}));
  }
}

bool needsSpaceCheck(const Instruction& access) { return access.hasMetadata(kUnprovedSpace); }

}  // namespace lockstep::simd
