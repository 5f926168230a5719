#include "compiler/frontend/syntax/undecoded_literals.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/LexDiagnostic.h>
#include <clang/Lex/Preprocessor.h>

#include "compiler/frontend/syntax/ast_passes.h"
#include "support/encodings.h"
#include "support/language.h"

namespace lockstep::compiler {

using namespace clang;

void refuseUndecodedLiteral(Preprocessor& preprocessor, const Token& token) {
  // A string is `unknown` if its last byte reads as a backslash, and so hides the closing quote.
  if (!token.isLiteral() && token.isNot(tok::unknown)) return;
  if (token.is(tok::binary_data) || isUtf8(preprocessor.getSpelling(token))) return;
  // nvcc leaves C and C++ files to gcc, which keeps the bytes.
  diagnose(preprocessor.getDiagnostics(),
           preprocessor.getLangOpts().CUDA ? DiagnosticsEngine::Fatal : DiagnosticsEngine::Warning,
           token.getLocation(),
           tr("this text is not UTF-8. Save the file as UTF-8, or name its encoding, as in "
              "--source-encoding=GBK"));
}

namespace {

class LiteralPlugin : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    for (const unsigned own : {diag::warn_bad_string_encoding, diag::warn_bad_character_encoding}) {
      compiler.getDiagnostics().setSeverity(own, diag::Severity::Ignored, {});
    }
    Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.setTokenWatcher(
        [&](const Token& token) { refuseUndecodedLiteral(preprocessor, token); });
    return std::make_unique<ASTConsumer>();
  }

  bool ParseArgs(const CompilerInstance&, const std::vector<std::string>&) override { return true; }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): clang's way to register.
const FrontendPluginRegistry::Add<LiteralPlugin> kLiteralPlugin("undecoded-literals", "");

}  // namespace
}  // namespace lockstep::compiler
