// The driver chooses a kind of build by defining a macro, which our headers see too.
#pragma once

#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace lockstep::compiler {

inline bool defines(const clang::CompilerInvocation& settings, llvm::StringRef macro) {
  return llvm::is_contained(settings.getPreprocessorOpts().Macros, std::pair(macro.str(), false));
}

}  // namespace lockstep::compiler
