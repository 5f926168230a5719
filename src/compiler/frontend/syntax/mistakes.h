// Recognises a newcomer's mistake in clang's error, and says what to change.
#pragma once

#include <clang/Basic/Diagnostic.h>

#include <optional>
#include <string>

namespace clang {
class CompilerInstance;
}

namespace lockstep::compiler {

struct Mistake {
  clang::SourceLocation place;
  std::string text;
  /// Mistakes with one subject have one fix, so only the first is shown. Empty: the text.
  std::string subject;
  /// Nothing else that clang says of the file can be trusted.
  bool spoilsFile = false;
};

std::optional<Mistake> recogniseMistake(const clang::CompilerInstance& compiler,
                                        const clang::StoredDiagnostic& error,
                                        llvm::ArrayRef<clang::StoredDiagnostic> notes);

}  // namespace lockstep::compiler
