// The work of g++ and ar after a compilation, for a machine that has neither.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>

namespace lockstep::compiler {

/// As Debian and the toolkit's sysroot spell it, whoever has built LLVM.
std::string hostTriple();

/// Both say what went wrong, and give false.
bool runLinker(llvm::ArrayRef<const char*> arguments);
bool writeArchive(const char* archive, llvm::ArrayRef<const char*> objects);

}  // namespace lockstep::compiler
