// Errors of clang's after which its syntax tree is whole, and of which nvcc only warns.
#pragma once

#include <clang/Basic/Diagnostic.h>

namespace clang {
class Sema;
}

namespace lockstep::compiler {

/// The section of a host function that device code calls. cuda_module.cpp makes it trap.
constexpr llvm::StringLiteral kHostOnlySection = "__lockstep_host_only";

/// Whether the compilation can go on as if this error were a warning. If so, prepares for that.
bool forgive(clang::Sema& sema, const clang::Diagnostic& error);

}  // namespace lockstep::compiler
