// For `row = t / 16 * 8`, LLVM writes row + 7 as `t / 2 | 7`. The last of eight neighbouring
// accesses then has an address of its own, and is not joined with the rest. This restores the sum.
#pragma once

#include <llvm/IR/PassManager.h>

namespace lockstep::compiler {

struct RestoreLastOffsets : llvm::PassInfoMixin<RestoreLastOffsets> {
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&) const;
};

}  // namespace lockstep::compiler
