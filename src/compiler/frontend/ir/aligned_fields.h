// With float4 arrays that may overlap,
//
//   c[i].x = a[i].x + b[i].x;  c[i].y = a[i].y + b[i].y;  ...
//
// LLVM fears that c[i].x is a[i].y, and so keeps twelve accesses where nvcc makes three. But an x
// and a y lie at different offsets from a multiple of 16. This pass says so with alias scopes, one
// for each of the four words, and the back end then joins the accesses.
#pragma once

#include <llvm/IR/PassManager.h>

namespace lockstep::compiler {

struct SeparateAlignedFields : llvm::PassInfoMixin<SeparateAlignedFields> {
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&) const;
};

}  // namespace lockstep::compiler
