#include "simd/split_blocks.h"

namespace lockstep::simd {
namespace {

constexpr unsigned kMostAccesses = 128;

}  // namespace

void splitLongBlocks(Function& function) {
  SmallVector<Instruction*> starts;
  for (BasicBlock& block : function) {
    unsigned accesses = 0;
    for (Instruction& instruction : reverse(block)) {
      if (isa<AllocaInst>(instruction)) break;
      if (instruction.mayReadOrWriteMemory() && accesses++ == kMostAccesses) {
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
