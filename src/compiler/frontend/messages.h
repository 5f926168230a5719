#pragma once

#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Support/raw_ostream.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/frontend/execution_spaces.h"
#include "compiler/source/edits.h"

namespace lockstep::compiler {

/// Holds clang's messages back until it is clear that no repair will make them moot.
class Messages : public clang::DiagnosticConsumer {
 public:
  explicit Messages(clang::DiagnosticOptions& options,
                    const clang::CompilerInstance* compiler = nullptr)
      : compiler_(compiler), printer_(stream_, options) {
    stream_.enable_colors(options.ShowColors);
  }

  void BeginSourceFile(const clang::LangOptions& language,
                       const clang::Preprocessor* preprocessor) override;
  void EndSourceFile() override { printer_.EndSourceFile(); }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& message) override;

  void show() const { llvm::errs() << text_; }

  /// By file: the edits that would let clang accept what nvcc accepts.
  const std::map<std::string, std::vector<Edit>>& repairs() const { return repairs_; }

 private:
  bool isNeedlessDeprecation(const clang::Diagnostic& message);
  void noteRepair(const clang::Diagnostic& message);

  const clang::CompilerInstance* compiler_;
  std::string text_;
  llvm::raw_string_ostream stream_{text_};
  clang::TextDiagnosticPrinter printer_;
  std::set<std::string> deprecations_;
  bool showsNotes_ = true;
  std::map<std::string, std::vector<Edit>> repairs_;
};

}  // namespace lockstep::compiler
