#pragma once

namespace clang {
class CompilerInstance;
}

namespace lockstep::compiler {

/// Adds our steps to LLVM's pipeline for a CUDA compilation.
void addPasses(clang::CompilerInstance& compiler);

}  // namespace lockstep::compiler
