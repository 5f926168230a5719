#include <llvm/Transforms/Utils/Cloning.h>

#include "jit/simd/llvm_passes.h"
#include "jit/simd/thread/passes.h"
#include "jit/simd/variables.h"

namespace lockstep::simd {
namespace {

/// Beyond this many instructions in a caller, only small functions are still inlined.
constexpr unsigned kLargeCaller = 20000;
constexpr unsigned kSmallCallee = 40;

SmallVector<CallInst*> directCalls(Function& function) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration()) {
      calls.push_back(call);
    }
  }
  return calls;
}

class Inliner {
 public:
  /// Callees come first, so that each is inlined in its final form.
  void visit(Function& function) {
    if (!visited_.insert(&function).second) return;
    promoteVariables(function, Lifetime::Any);
    promoteRegisters(function);
    unsigned size = function.getInstructionCount();
    for (CallInst* call : directCalls(function)) {
      Function& callee = *call->getCalledFunction();
      visit(callee);
      const auto leaf = leafSizes_.find(&callee);
      if (leaf == leafSizes_.end()) continue;
      if (leaf->second > kSmallCallee && size + leaf->second > kLargeCaller) continue;
      InlineFunctionInfo info;
      InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false);
      size += leaf->second;
    }
    if (directCalls(function).empty()) leafSizes_[&function] = size;
  }

 private:
  SmallPtrSet<Function*, 8> visited_;
  DenseMap<Function*, unsigned> leafSizes_;
};

}  // namespace

void inlineCalls(Function& kernel) {
  Inliner inliner;
  inliner.visit(kernel);
  for (Function& function : *kernel.getParent()) {
    if (function.hasFnAttribute(lower::kAddressAttribute)) inliner.visit(function);
  }
}

}  // namespace lockstep::simd
