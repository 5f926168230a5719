// The smaller steps of passes.cpp. Each one's file says why it exists.
#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace clang {
class LangOptions;
}

namespace lockstep::compiler {

/// The first pass over the IR of a .cu file: makes the device's or the host's module mean what it
/// would under nvcc.
void adaptCudaModule(llvm::Module& module, const clang::LangOptions& language);

/// threadIdx and its like are declared as variables, so that they have nvcc's types. Their uses
/// become reads of the special registers.
void readSpecialRegisters(llvm::Module& module);

/// __builtin_expf and its like become calls of the C library, which no GPU has. This takes ours
/// from the bitcode file `library`.
void supplyMathFunctions(llvm::Module& module, const std::string& library);

/// Turns __maxnreg__ and __cluster_dims__ into PTX's directives. Kernels that have neither the
/// first nor launch bounds get `fileLimit`, from -maxrregcount, unless that is 0.
void boundKernels(llvm::Module& module, unsigned fileLimit);

/// For a checked build: records what each kernel would need if it were optimised.
void markRegisterDemand(llvm::Module& module);

void keepCopiesWide(llvm::PassBuilder& builder);

struct SeparateAlignedFields : llvm::PassInfoMixin<SeparateAlignedFields> {
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&) const;
};

struct RestoreLastOffsets : llvm::PassInfoMixin<RestoreLastOffsets> {
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&) const;
};

}  // namespace lockstep::compiler
