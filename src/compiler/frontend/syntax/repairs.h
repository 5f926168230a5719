// Respells what nvcc accepts and clang does not, where only the syntax tree shows it. clang's error
// says where, and the file is compiled again, so other programs pay nothing. A template or a macro
// may hold the same text for other types, so a repair must leave their meaning alone. The names
// that the repairs use are in lockstep/repairs.h.
#pragma once

#include <clang/Basic/Diagnostic.h>

#include <map>

#include "compiler/text/edits.h"

namespace clang {
class ASTContext;
}

namespace lockstep::compiler {

/// One of clang's errors.
struct Refusal {
  const clang::StoredDiagnostic& error;
  llvm::ArrayRef<clang::StoredDiagnostic> notes;
  bool isInDeviceCode;  ///< nvcc leaves the rest to gcc, which is stricter.
};

struct Repairs {
  /// Adds nothing if nvcc would reject the code too. The whole file must have been parsed.
  void add(clang::ASTContext& context, const Refusal& refusal);

  bool empty() const { return edits.empty() && !parsesTemplatesLate; }

  std::map<std::string, std::vector<Edit>> edits;  ///< By file.
  bool parsesTemplatesLate = false;
};

}  // namespace lockstep::compiler
