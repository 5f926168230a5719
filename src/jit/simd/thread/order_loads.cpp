// A GPU's thread does not load before it knows that it will, so this works there without a second
// fence:
//
//     if (atomicInc(&finished, blocks) == blocks - 1) total = partial[0] + partial[1];
//
// An x86 keeps loads in order too. An Arm core may read `partial` ahead of the branch.

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "jit/lower/thread_ir.h"
#include "jit/simd/analysis/waiting.h"
#include "jit/simd/thread/passes.h"

namespace lockstep::simd {

void orderLoadsAfterSignals(Function& kernel) {
  for (Instruction& instruction : instructions(kernel)) {
    if (!isPoll(instruction) || instruction.use_empty()) continue;
    // Other spaces belong to one block, which runs on one core at a time.
    const auto space = lower::Space(instruction.getOperand(0)->getType()->getPointerAddressSpace());
    if (space == lower::Space::Global || space == lower::Space::Generic)
      IRBuilder<>(instruction.getNextNode()).CreateFence(AtomicOrdering::Acquire);
  }
}

}  // namespace lockstep::simd
