// compute-sanitizer and cuda-memcheck: `lockstep check` under their names and flags.
#include <cstdlib>
#include <filesystem>

#include "check/options.h"
#include "cli/commands.h"
#include "cli/own_flags.h"
#include "cli/program.h"
#include "support/error.h"
#include "support/language.h"
#include "support/process.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

std::string kindsOfTool(const std::string& tool) {
  if (tool == "memcheck") return "";  // Its users want to know what is wrong, whatever that is.
  if (tool == "racecheck") return "race,stream-race";
  if (tool == "initcheck") return "uninitialized";
  if (tool == "synccheck") return "barrier";
  throw UserError(
      tr("--tool must be memcheck, racecheck, initcheck or synccheck, not '{0}'", tool));
}

}  // namespace

int sanitize(const Strings& arguments) {
  Strings ours;
  std::string ignored = "leak";
  // These tools pass the program's own status on unless they are given another.
  std::string status = "0";
  auto word = arguments.begin();
  for (; word != arguments.end() && word->starts_with('-'); ++word) {
    const std::string name = word->substr(0, word->find('='));
    if (isOneOf(name, {"--quiet", "-q"})) continue;
    if (name == *word && word + 1 == arguments.end())
      throw UserError(tr("{0} needs a value", name));
    const std::string value = name == *word ? *++word : word->substr(name.size() + 1);
    if (name == "--tool") {
      append(ours, {"--only", kindsOfTool(value)});
    } else if (name == "--leak-check") {
      if (value == "full") ignored.clear();
    } else if (name == "--error-exitcode") {
      status = value;
    } else if (name == "--log-file") {
      checkReportFile(name, value);
      setenv(lockstep::check::kLogVariable, fs::absolute(value).c_str(), true);
    } else if (!isOneOf(name, {"--racecheck-report", "--report-api-errors", "--show-backtrace",
                               "--print-limit", "--print-level", "--target-processes", "--demangle",
                               "--check-device-heap", "--track-stream-ordered-races", "--padding",
                               "--launch-timeout", "--destroy-on-device-error"})) {
      throw UserError(tr("the flag {0} is not supported; see `lockstep check --help`", name));
    }
  }
  if (word == arguments.end()) throw UserError(tr("name the program to check"));
  const std::string program =
      exists(fs::path(*word)) ? *word : findOnPath(*word).value_or(*word).string();
  if (!isExecutable(program)) throw UserError(tr("'{0}' is not an executable", *word));
  setenv(lockstep::check::kStatusVariable, status.c_str(), true);
  append(ours, {"--ignore", ignored, program, "--"});
  ours.insert(ours.end(), word + 1, arguments.end());
  return check(ours);
}

}  // namespace lockstep::cli
