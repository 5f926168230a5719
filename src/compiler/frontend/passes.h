#pragma once

namespace clang {
class CompilerInvocation;
}

namespace lockstep::compiler {

/// Adds our steps to LLVM's pipeline for a CUDA compilation.
void addPasses(clang::CompilerInvocation& settings);

}  // namespace lockstep::compiler
