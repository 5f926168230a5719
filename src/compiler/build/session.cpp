#include "compiler/build/session.h"

#include <cstdio>

#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {

Session::Session(Options given, Toolkit toolkit, const std::filesystem::path& scratchParent)
    : options(std::move(given)), toolkit(std::move(toolkit)), scratch_(scratchParent) {
  if (!choice.warning.empty()) warn(choice.warning);
}

std::filesystem::path Session::scratchFile(const std::string& suffix) {
  return scratch_.path() / (std::to_string(++scratchFiles_) + suffix);
}

std::string Session::nameOf(const std::filesystem::path& file) const {
  if (file.parent_path() != scratch_.path()) return file;
  const std::string name = file.stem();
  return name.substr(name.find('-') + 1);
}

void Session::warn(const std::string& message) const {
  if (!options.quiet && shown_.insert(message).second) report(tr("warning: {0}", message));
}

bool Session::announce(const Strings& command) const {
  if (options.verbose || options.dryRun) {
    std::fprintf(stderr, "#$ %s\n", shellText(command).c_str());
  }
  return !options.dryRun;
}

void Session::run(const Strings& command) const {
  if (announce(command) && Process(command).wait() != 0) throw StepFailed();
}

void Session::showOnce(const std::string& message) {
  if (shown_.insert(message).second) std::fputs(forTerminal(message).c_str(), stderr);
}

}  // namespace lockstep::compiler
