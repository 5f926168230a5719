#pragma once

#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Support/raw_ostream.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/frontend/syntax/mistakes.h"
#include "compiler/frontend/syntax/repairs.h"

namespace lockstep::compiler {

/// Holds clang's messages back until it is clear that no repair will make them moot. A known
/// mistake becomes one message with its fix, and libraries' headers are never quoted in notes.
class Messages : public clang::DiagnosticConsumer {
 public:
  explicit Messages(clang::DiagnosticOptions& options,
                    const clang::CompilerInstance* compiler = nullptr)
      : compiler_(compiler), options_(options), printer_(stream_, options) {
    stream_.enable_colors(options.ShowColors);
  }

  void BeginSourceFile(const clang::LangOptions& language,
                       const clang::Preprocessor* preprocessor) override;
  void EndSourceFile() override;
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& message) override;

  void show();

  /// What would let clang accept what nvcc accepts.
  const Repairs& repairs() const { return repairs_; }

 private:
  struct Message {
    clang::StoredDiagnostic head;
    std::vector<clang::StoredDiagnostic> notes;
    std::string text;  ///< As it is shown, with the notes.
    bool isInDeviceCode;
    std::optional<Mistake> mistake;
    unsigned libraryNotes = 0;
  };

  void addNote(const clang::Diagnostic& note);
  void finishMessage();
  bool followsFromMistake(const Message& message) const;
  std::string render(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& message);
  std::string render(clang::DiagnosticsEngine::Level level, clang::SourceLocation place,
                     llvm::StringRef text);
  bool isNeedlessDeprecation(const clang::Diagnostic& message);
  bool isForgiven(const clang::Diagnostic& error);

  const clang::CompilerInstance* compiler_;
  clang::DiagnosticOptions& options_;
  std::optional<Message> open_;  ///< Notes may still follow.
  std::vector<Message> messages_;
  std::string text_;
  llvm::raw_string_ostream stream_{text_};
  clang::TextDiagnosticPrinter printer_;
  std::set<std::string> deprecations_;
  Repairs repairs_;
};

}  // namespace lockstep::compiler
