// A GPU faults if an access leaves its kind of memory. Most accesses plainly cannot, and only the
// others are tested when they run.
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "simd/thread/passes.h"

namespace lockstep::simd {
namespace {

constexpr StringLiteral kUnproved = "lockstep.check_space";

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

}  // namespace

void proveSpaces(Function& kernel) {
  const TargetLibraryInfoImpl noLibrary(kernel.getParent()->getTargetTriple());
  TargetLibraryInfo library(noLibrary);
  AssumptionCache assumptions(kernel);
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  ScalarEvolution evolution(kernel, library, assumptions, dominators, loops);

  const uint64_t sharedBytes = kernel.getFnAttributeAsParsedInteger(lower::kSharedBytesAttribute);
  const DenseSet<const Value*> suspects = privatePointers(kernel);
  for (Instruction& instruction : instructions(kernel)) {
    const auto access = Access::of(instruction);
    if (!access) continue;
    const bool mayStray =
        access->space == Space::Shared
            ? evolution.getSignedRangeMax(evolution.getSCEV(access->address)).sge(sharedBytes)
            : access->space == Space::Global && suspects.contains(access->address);
    if (mayStray) instruction.setMetadata(kUnproved, MDNode::get(kernel.getContext(), {}));
  }
}

bool needsSpaceCheck(const Instruction& access) { return access.hasMetadata(kUnproved); }

}  // namespace lockstep::simd
