// The driver chooses a kind of build by defining a macro, which our headers see too.
#pragma once

#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace lockstep::compiler {

inline bool defines(const clang::CompilerInvocation& settings, llvm::StringRef macro) {
  return llvm::is_contained(settings.getPreprocessorOpts().Macros, std::pair(macro.str(), false));
}

/// The last that a flag has given to the macro, or 0.
inline unsigned numberOf(const clang::CompilerInvocation& settings, llvm::StringRef macro) {
  unsigned number = 0;
  for (const auto& [definition, isUndefined] : settings.getPreprocessorOpts().Macros) {
    const auto [name, value] = llvm::StringRef(definition).split('=');
    if (name == macro) value.getAsInteger(10, number);
  }
  return number;
}

}  // namespace lockstep::compiler
