#include "jit/simd/analysis/liveness.h"

#include <llvm/IR/CFG.h>

namespace lockstep::simd {

LiveValues findLiveValues(Function& function) {
  LiveValues live;
  SmallVector<const BasicBlock*> needing;
  for (Instruction& value : instructions(function)) {
    for (const Use& use : value.uses()) {
      const auto* phi = dyn_cast<PHINode>(use.getUser());
      needing.push_back(phi ? phi->getIncomingBlock(use)
                            : cast<Instruction>(use.getUser())->getParent());
    }
    while (!needing.empty()) {
      const BasicBlock* block = needing.pop_back_val();
      if (block == value.getParent()) continue;
      auto& values = live[block];
      if (!values.empty() && values.back() == &value) continue;
      values.push_back(&value);
      append_range(needing, predecessors(block));
    }
  }
  return live;
}

}  // namespace lockstep::simd
