#include "compiler/session.h"

#include <cstdio>

#include "compiler/architecture.h"
#include "support/error.h"

namespace lockstep::compiler {
namespace {

std::string architectureFor(const Options& options) {
  Architecture chosen = chooseArchitecture(options.architectures);
  if (!chosen.warning.empty() && !options.quiet) report("warning: " + chosen.warning);
  return std::move(chosen.number);
}

}  // namespace

Session::Session(Options given, Toolkit toolkit, const std::filesystem::path& scratchParent)
    : options(std::move(given)),
      toolkit(std::move(toolkit)),
      architecture(architectureFor(options)),
      scratch_(scratchParent) {}

std::filesystem::path Session::scratchFile(const std::string& suffix) {
  return scratch_.path() / (std::to_string(++scratchFiles_) + suffix);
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
  if (shown_.insert(message).second) std::fwrite(message.data(), 1, message.size(), stderr);
}

}  // namespace lockstep::compiler
