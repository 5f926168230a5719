#include "compiler/tune/block_variance.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

namespace lockstep::tune {
namespace {

/// Whether each block must perform `instruction` itself, even with the same operands.
bool isOwnToBlock(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call != nullptr && !call->getCalledFunction()->isDeclaration()) return true;
  return isa<AllocaInst>(instruction) || instruction.isVolatile() ||
         (instruction.isAtomic() && !isa<FenceInst>(instruction));
}

bool dependsOnMemory(const Value* condition) {
  SmallSetVector<const Value*, 16> sources;
  sources.insert(condition);
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto* instruction = dyn_cast<Instruction>(sources[i]);
    if (instruction == nullptr) continue;
    const auto* load = dyn_cast<LoadInst>(instruction);
    if (load != nullptr && isa<Argument>(load->getPointerOperand()->stripInBoundsOffsets()) &&
        cast<Argument>(load->getPointerOperand()->stripInBoundsOffsets())->hasByValAttr()) {
      continue;
    }
    if (instruction->mayReadFromMemory()) return true;
    sources.insert_range(instruction->operand_values());
  }
  return false;
}

bool isInLoop(BasicBlock* block) {
  SmallVector<BasicBlock*> next(successors(block));
  return isPotentiallyReachableFromMany(next, block, nullptr);
}

/// A guard tests indices, so twins nearly always agree on it. When they do not, the thread can
/// still start again and do one block after the other, because it has changed nothing yet.
bool isGuard(BasicBlock* block, const BasicBlock* join) {
  const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
  if (branch == nullptr || !isa<ReturnInst>(join->getTerminator())) return false;
  const auto isPure = [](const BasicBlock* earlier) {
    return none_of(*earlier, [](const Instruction& one) { return one.mayWriteToMemory(); });
  };
  return !dependsOnMemory(branch->getCondition()) && !isInLoop(block) &&
         all_of(inverse_depth_first(block), isPure);
}

BasicBlock* joinAfter(const BasicBlock* block, const PostDominatorTree& postDominators) {
  const DomTreeNode* join = postDominators.getNode(block)->getIDom();
  return join != nullptr ? join->getBlock() : nullptr;
}

/// The blocks between a branch and its join. `head` rises until it is the only way into them.
SmallVector<BasicBlock*> governedBlocks(BasicBlock*& head, const DominatorTree& dominators,
                                        const PostDominatorTree& postDominators) {
  while (BasicBlock* join = joinAfter(head, postDominators)) {
    df_iterator_default_set<BasicBlock*> outside;
    outside.insert(join);
    SmallVector<BasicBlock*> blocks;
    BasicBlock* entrance = head;
    for (BasicBlock* block : depth_first_ext(head, outside)) {
      if (block != head) blocks.push_back(block);
      entrance = dominators.findNearestCommonDominator(entrance, block);
    }
    if (entrance == head) return blocks;
    head = entrance;
  }
  return {};
}

/// A switch that lists every value has a default that leads nowhere, and so seems to have no join.
void dropDeadDefaults(Function& kernel) {
  for (BasicBlock& block : kernel) {
    auto* choice = dyn_cast<SwitchInst>(block.getTerminator());
    if (choice == nullptr || choice->getNumCases() == 0 || !choice->defaultDestUnreachable())
      continue;
    choice->getDefaultDest()->removePredecessor(&block);
    choice->setDefaultDest(choice->case_begin()->getCaseSuccessor());
    choice->removeCase(choice->case_begin());
  }
  EliminateUnreachableBlocks(kernel);
}

bool outline(BasicBlock* head, const PostDominatorTree& postDominators) {
  Function& kernel = *head->getParent();
  SmallVector<BasicBlock*> blocks = governedBlocks(head, DominatorTree(kernel), postDominators);
  const auto isUnfit = [&](BasicBlock* block) {
    return any_of(*block, isCollective) || is_contained(successors(block), head);
  };
  if (blocks.empty() || any_of(blocks, isUnfit) || is_contained(successors(head), head)) {
    return false;
  }
  blocks.insert(blocks.begin(), head->splitBasicBlock(head->getTerminator()));
  Function* region = CodeExtractor(blocks).extractCodeRegion(CodeExtractorAnalysisCache(kernel));
  if (region == nullptr) return false;
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
  FindFunctionBackedges(*region, backEdges);
  return backEdges.empty();
}

}  // namespace

BlockVariance::BlockVariance(Function& kernel, const BlockRoots& roots) {
  spreadFrom(roots.index);
  for (const Instruction& instruction : instructions(kernel)) {
    if (isOwnToBlock(instruction)) spreadFrom(&instruction);
  }
  // A tile that all the blocks fill with the same values is needed only once.
  for (size_t known = 0; known != varying_.size();) {
    known = varying_.size();
    for (const Instruction* variable : roots.shared) {
      if (!varies(variable) && contentsVary(variable)) spreadFrom(variable);
    }
  }
}

void BlockVariance::spreadFrom(const Value* source) {
  SmallVector<const Value*> pending = {source};
  while (!pending.empty()) {
    const Value* value = pending.pop_back_val();
    if (varying_.insert(value).second) append_range(pending, value->users());
  }
}

bool BlockVariance::contentsVary(const Instruction* variable) const {
  SmallSetVector<const Value*, 16> pointers;
  pointers.insert(variable);
  for (size_t i = 0; i < pointers.size(); ++i) {
    for (const User* user : pointers[i]->users()) {
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user)) {
        pointers.insert(user);
      } else if (const auto* store = dyn_cast<StoreInst>(user)) {
        if (varies(store) || store->getValueOperand() == pointers[i]) return true;
      } else if (!isa<LoadInst, ICmpInst>(user)) {
        return true;
      }
    }
  }
  return false;
}

bool outlineVaryingBranches(Function& kernel, const BlockRoots& roots) {
  dropDeadDefaults(kernel);
  // Threads that work together must all take the same way through the merged kernel.
  const bool allowsGuards = roots.shared.empty() && none_of(instructions(kernel), isCollective);
  while (true) {
    const BlockVariance variance(kernel, roots);
    const PostDominatorTree postDominators(kernel);
    const ReversePostOrderTraversal<Function*> order(&kernel);
    const auto head = find_if(order, [&](BasicBlock* block) {
      if (!variance.varies(block->getTerminator())) return false;
      const BasicBlock* join = joinAfter(block, postDominators);
      return !allowsGuards || join == nullptr || !isGuard(block, join);
    });
    if (head == order.end()) return true;
    if (!outline(*head, postDominators)) return false;
  }
}

}  // namespace lockstep::tune
