#include "compiler/frontend/syntax/messages.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnostic.h>

#include "compiler/frontend/syntax/execution_spaces.h"
#include "compiler/frontend/syntax/leniency.h"
#include "compiler/protocol.h"

namespace lockstep::compiler {
namespace {

namespace diag = clang::diag;
using Level = clang::DiagnosticsEngine::Level;

/// A call of atomicAdd that does not fit has a note for each of a dozen overloads.
constexpr unsigned kMostLibraryNotes = 2;
constexpr unsigned kMostErrors = 20;

std::string textOf(const clang::Diagnostic& message) {
  llvm::SmallString<128> text;
  message.FormatDiagnostic(text);
  return text.str().str();
}

bool isInLibrary(const clang::Diagnostic& message) {
  return message.getLocation().isValid() &&
         message.getSourceManager().isInSystemHeader(message.getLocation());
}

/// Such as __global__ or assert, whose definition would mean nothing to the user.
bool passesThroughLibraryMacro(const clang::Diagnostic& message) {
  for (clang::SourceLocation place = message.getLocation(); place.isMacroID();) {
    const clang::SourceManager& sources = message.getSourceManager();
    const bool isArgument = sources.isMacroArgExpansion(place);
    if (sources.isInSystemMacro(isArgument ? sources.getImmediateExpansionRange(place).getBegin()
                                           : place)) {
      return true;
    }
    place = sources.getImmediateMacroCallerLoc(place);
  }
  return false;
}

/// Whether `place` is in the line of `start`, or further on in its statement.
bool isInStatementOf(const clang::FullSourceLoc& start, const clang::FullSourceLoc& place) {
  const auto [file, first] = start.getFileLoc().getDecomposedLoc();
  const auto [otherFile, offset] = place.getFileLoc().getDecomposedLoc();
  return file == otherFile &&
         (start.getFileLoc().getLineNumber() == place.getFileLoc().getLineNumber() ||
          (first <= offset &&
           offset <= start.getFileLoc().getBufferData().find_first_of(";{", first)));
}

}  // namespace

void Messages::BeginSourceFile(const clang::LangOptions& language,
                               const clang::Preprocessor* preprocessor) {
  printer_.BeginSourceFile(language, preprocessor);
}

void Messages::EndSourceFile() {
  finishMessage();
  printer_.EndSourceFile();
  if (compiler_ == nullptr || !compiler_->hasASTContext()) return;
  for (const Message& message : messages_) {
    if (message.head.getLevel() < Level::Error) continue;
    repairs_.add(compiler_->getASTContext(), {message.head, message.notes, message.isInDeviceCode});
  }
}

void Messages::HandleDiagnostic(Level level, const clang::Diagnostic& message) {
  if (level == Level::Error && isForgiven(message)) level = Level::Warning;
  DiagnosticConsumer::HandleDiagnostic(level, message);
  if (level == Level::Note) return addNote(message);
  finishMessage();
  if (message.getID() == diag::warn_deprecated_message && isNeedlessDeprecation(message)) return;
  if (level == Level::Warning && options_.IgnoreWarnings) return;
  const bool isForDevice =
      compiler_ != nullptr && compiler_->hasSema() && isInDeviceCode(compiler_->getSema());
  open_ = Message{{level, message}, {}, render(level, message), isForDevice};
}

void Messages::addNote(const clang::Diagnostic& note) {
  if (!open_ || open_->head.getID() == diag::warn_deprecated_message) return;
  open_->notes.emplace_back(Level::Note, note);
  if (!isInLibrary(note)) {
    open_->text += render(Level::Note, note);
  } else if (!llvm::StringRef(textOf(note)).ends_with(" here") &&
             ++open_->libraryNotes <= kMostLibraryNotes) {
    open_->text += render(Level::Note, {}, textOf(note));
  }
}

void Messages::finishMessage() {
  if (!open_) return;
  Message& message = messages_.emplace_back(*std::exchange(open_, std::nullopt));
  if (compiler_ == nullptr || message.head.getLevel() < Level::Error) return;
  message.mistake = recogniseMistake(*compiler_, message.head, message.notes);
  if (message.mistake) {
    message.text = render(Level::Error, message.mistake->place, message.mistake->text);
  }
}

bool Messages::followsFromMistake(const Message& message) const {
  const clang::FullSourceLoc& place = message.head.getLocation();
  return std::ranges::any_of(messages_, [&](const Message& other) {
    if (!other.mistake || &other == &message) return false;
    const Mistake& cause = *other.mistake;
    const bool comesFirst = &other < &message;
    if (cause.spoilsFile) return comesFirst || !message.mistake || !message.mistake->spoilsFile;
    if (message.mistake) {
      const bool isSame = cause.subject.empty() ? cause.text == message.mistake->text
                                                : cause.subject == message.mistake->subject;
      if (!comesFirst || isSame) return comesFirst;
    }
    return place.isValid() && isInStatementOf(other.head.getLocation(), place);
  });
}

void Messages::show() {
  finishMessage();
  unsigned errors = 0;
  for (const Message& message : messages_) {
    if (followsFromMistake(message)) continue;
    errors += message.head.getLevel() >= Level::Error;
    if (errors <= kMostErrors) llvm::errs() << kMessageSeparator << message.text;
  }
}

std::string Messages::render(Level level, const clang::Diagnostic& message) {
  if (level != Level::Warning && passesThroughLibraryMacro(message)) {
    return render(level, message.getLocation(), textOf(message));
  }
  printer_.HandleDiagnostic(level, message);
  return std::exchange(text_, {});
}

std::string Messages::render(Level level, clang::SourceLocation place, llvm::StringRef text) {
  const clang::SourceManager& sources = compiler_->getSourceManager();
  clang::TextDiagnostic(stream_, compiler_->getLangOpts(), options_)
      .emitDiagnostic(clang::FullSourceLoc(sources.getFileLoc(place), sources), level, text, {},
                      {});
  return std::exchange(text_, {});
}

bool Messages::isNeedlessDeprecation(const clang::Diagnostic& message) {
  // There a lambda gets the device's overloads, which it will never call.
  if (compiler_ != nullptr && isSkimmingHostCode(*compiler_)) return true;
  return !deprecations_.insert(textOf(message)).second;
}

bool Messages::isForgiven(const clang::Diagnostic& error) {
  if (compiler_ == nullptr || !compiler_->hasSema() || !forgive(compiler_->getSema(), error)) {
    return false;
  }
  // The engine has counted the error already, and would make no code.
  if (getNumErrors() == 0) compiler_->getDiagnostics().Reset(/*soft=*/true);
  return true;
}

}  // namespace lockstep::compiler
