#include "cli/program.h"

#include <unistd.h>

#include "cli/arguments.h"
#include "compiler/flags/file_kinds.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::cli {

namespace fs = std::filesystem;

bool isExecutable(const fs::path& file) {
  return access(file.c_str(), X_OK) == 0 && compiler::isBuiltFile(file);
}

bool namesExecutable(const Strings& flags) {
  if (flags.empty() || !isExecutable(flags.front())) return false;
  if (flags.size() > 1) throw UserError(tr("put -- before the program's arguments"));
  return true;
}

std::string sourceEncoding(Strings& words) {
  Arguments given(words, {{"--source-encoding", "NAME"}, {"-source-encoding", "NAME"}});
  const auto name =
      given.values.empty() ? std::nullopt : std::optional(given.values.begin()->second);
  if (name && !given.flags.empty() && !isExecutable(given.flags.front()))
    given.flags.push_back("--source-encoding=" + *name);
  words = given.remaining();
  return name.value_or("");
}

compiler::Options programOptions(const Strings& flags) {
  compiler::Options options;
  try {
    options = compiler::parseOptions(flags);
  } catch (const compiler::UnknownKindOfFile& error) {
    // TRANSLATORS: a complaint about a file, and a second way to mend it.
    throw UserError(tr("{0}. If it is an argument of the program, put -- before it", error.what()));
  }
  if (options.goal != compiler::Goal::Link || options.shared || options.dryRun) {
    throw UserError(tr("these flags make no program to run; use `lockstep cc` with them"));
  }
  return options;
}

fs::path programName(const compiler::Options& options) {
  return options.inputs.empty() ? "" : fs::path(options.inputs.front().path).replace_extension();
}

}  // namespace lockstep::cli
