// The back end moves a constant out of an address: p[i + 4] becomes (p + i)[4]. It also does so
// where the sum is narrow and may wrap, as in p[(short)(i + 4)], and then reads the wrong element.
#include "compiler/tune/passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace lockstep::tune {
namespace {

using namespace llvm;

bool isSum(const Instruction& value) {
  return is_contained({Instruction::Add, Instruction::Sub, Instruction::Or}, value.getOpcode());
}

/// The pass takes the index of an `inbounds` address to be positive, and concludes that its sum did
/// not wrap. It also trusts the promises of a wide sum after that was truncated.
bool misleads(const Instruction& value, const User& user) {
  if (value.getType()->getScalarSizeInBits() >= 64) return false;
  if (isa<TruncInst>(value)) return true;
  return isa<SExtInst, GetElementPtrInst>(user) && value.getOpcode() == Instruction::Add &&
         !value.hasNoSignedWrap();
}

/// Follows the pass from each index, through sums and conversions.
void guardIndices(Function& function) {
  SmallVector<Use*> pending;
  for (Instruction& address : instructions(function)) {
    if (!isa<GetElementPtrInst>(address)) continue;
    append_range(pending, make_pointer_range(drop_begin(address.operands())));
  }
  SmallPtrSet<Instruction*, 32> seen;
  while (!pending.empty()) {
    Use& use = *pending.pop_back_val();
    auto* value = dyn_cast<Instruction>(use.get());
    if (value == nullptr) continue;
    if (misleads(*value, *use.getUser())) {
      use.set(new FreezeInst(value, "", cast<Instruction>(use.getUser())->getIterator()));
    } else if ((isSum(*value) || isa<CastInst>(value)) && seen.insert(value).second) {
      append_range(pending, make_pointer_range(value->operands()));
    }
  }
}

}  // namespace

void keepIndicesWrapping(Module& module) {
  for (Function& function : module) guardIndices(function);
}

}  // namespace lockstep::tune
