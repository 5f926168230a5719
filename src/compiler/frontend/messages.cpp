#include "compiler/frontend/messages.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>

#include "compiler/frontend/protocol.h"
#include "compiler/sdk.h"
#include "compiler/source/repairs.h"

namespace lockstep::compiler {
namespace {

namespace diag = clang::diag;

std::string textOf(const clang::Diagnostic& message) {
  llvm::SmallString<128> text;
  message.FormatDiagnostic(text);
  return text.str().str();
}

Repair* repairFor(const clang::Diagnostic& message) {
  switch (message.getID()) {
    case diag::err_shared_var_init: return unconstructShared;
    case diag::err_variable_object_no_init: return fillVariableArray;
    default:
      return textOf(message).find("non-scalar arg to printf") != std::string::npos ? packPrintf
                                                                                   : nullptr;
  }
}

std::optional<std::string> betterText(const clang::Diagnostic& message) {
  if (message.getID() != diag::err_pp_file_not_found) return std::nullopt;
  return explainMissingHeader(llvm::StringRef(textOf(message)).drop_front().split('\'').first);
}

}  // namespace

void Messages::BeginSourceFile(const clang::LangOptions& language,
                               const clang::Preprocessor* preprocessor) {
  printer_.BeginSourceFile(language, preprocessor);
}

void Messages::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                const clang::Diagnostic& message) {
  DiagnosticConsumer::HandleDiagnostic(level, message);
  if (level == clang::DiagnosticsEngine::Note) {
    if (!showsNotes_) return;
  } else {
    // The notes of a deprecation would only quote our own headers.
    showsNotes_ = message.getID() != diag::warn_deprecated_message;
    if (!showsNotes_ && isNeedlessDeprecation(message)) return;
    if (level >= clang::DiagnosticsEngine::Error) noteRepair(message);
    stream_ << kMessageSeparator;
    if (const auto text = betterText(message)) {
      stream_ << message.getLocation().printToString(message.getSourceManager())
              << ": error: " << *text << "\n";
      return;
    }
  }
  printer_.HandleDiagnostic(level, message);
}

bool Messages::isNeedlessDeprecation(const clang::Diagnostic& message) {
  // There a lambda gets the device's overloads, which it will never call.
  if (compiler_ != nullptr && isSkimmingHostCode(*compiler_)) return true;
  return !deprecations_.insert(textOf(message)).second;
}

void Messages::noteRepair(const clang::Diagnostic& message) {
  Repair* repair = repairFor(message);
  if (repair == nullptr || message.getLocation().isInvalid()) return;
  const clang::SourceManager& sources = message.getSourceManager();
  const auto [file, offset] = sources.getDecomposedSpellingLoc(message.getLocation());
  const auto entry = sources.getFileEntryRefForID(file);
  if (!entry) return;
  // A template gives the same error for each of its instances.
  for (Edit& edit : repair(sources.getBufferData(file), offset)) {
    std::vector<Edit>& edits = repairs_[entry->getName().str()];
    if (std::ranges::count(edits, edit) == 0) edits.push_back(std::move(edit));
  }
}

}  // namespace lockstep::compiler
