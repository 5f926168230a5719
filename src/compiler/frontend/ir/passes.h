#pragma once

#include <string>

namespace clang {
class CompilerInvocation;
}

namespace lockstep::compiler {

/// Adds our steps to LLVM's pipeline for a CUDA compilation. `tunedFile` is that of kTunedFlag.
void addPasses(clang::CompilerInvocation& settings, const std::string& tunedFile);

}  // namespace lockstep::compiler
