#include "jit/simd/split_blocks.h"

namespace lockstep::simd {
namespace {

/// With fewer accesses, the values that cross the cuts cost more time than the cuts save.
constexpr int kManyAccesses = 1024;
constexpr int kAccessesInPiece = 256;

}  // namespace

void splitLongBlocks(Function& function) {
  SmallVector<Instruction*> starts;
  for (BasicBlock& block : function) {
    if (count_if(block, std::mem_fn(&Instruction::mayReadOrWriteMemory)) < kManyAccesses) continue;
    int accesses = 0;
    for (Instruction& instruction : reverse(block)) {
      if (isa<AllocaInst>(instruction)) break;
      if (instruction.mayReadOrWriteMemory() && accesses++ == kAccessesInPiece) {
        starts.push_back(instruction.getNextNode());
        accesses = 1;
      }
    }
  }
  // From the back, so that each instruction moves once.
  for (Instruction* start : starts) {
    // CodeGenPrepare would join the pieces again, but spares a block whose address is taken.
    BlockAddress::get(start->getParent()->splitBasicBlock(start));
  }
}

}  // namespace lockstep::simd
