// Which of a kernel's values differ between a thread and its twin in the next block.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/tune/ir.h"

namespace lockstep::tune {

/// The instructions through which a kernel reaches all that is its block's own.
struct BlockRoots {
  Instruction* index;                ///< blockIdx.x
  SmallVector<Instruction*> shared;  ///< The address of each shared variable.
};

inline GlobalVariable& variableOf(const Instruction* sharedRoot) {
  return *cast<GlobalVariable>(sharedRoot->getOperand(0));
}

/// Follows data alone, so it holds where the twins agree at every branch.
class BlockVariance {
 public:
  BlockVariance(Function& kernel, const BlockRoots& roots);

  bool varies(const Value* value) const { return varying_.contains(value); }

 private:
  void spreadFrom(const Value* source);
  bool contentsVary(const Instruction* variable) const;

  DenseSet<const Value*> varying_;
};

/// Moves each branch on which the twins may disagree, with all that it governs, into a function of
/// its own, which can be called once for each block. Only guards such as `if (i >= n) return` stay.
/// False if some branch governs a loop, a barrier or a warp-wide operation.
bool outlineVaryingBranches(Function& kernel, const BlockRoots& roots);

}  // namespace lockstep::tune
