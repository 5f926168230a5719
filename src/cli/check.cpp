// `lockstep check`, and the same under the names of NVIDIA's tools. The checker is part of the CPU
// device, so these only pass their options on in the environment.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "check/options.h"
#include "cli/commands.h"
#include "cli/own_flags.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"
#include "support/process.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

bool isBuilt(const std::string& file) {
  return access(file.c_str(), X_OK) == 0 && readFile(file).starts_with("\177ELF");
}

/// The file is there even if the program never uses the device.
void passReport(Strings& flags, const std::string& name, const char* variable,
                std::string_view empty) {
  if (const auto file = takeValue(flags, name)) {
    if (isOneOf(fs::path(*file).extension().string(), {".cu", ".cuh", ".cpp", ".cc", ".c", ".h"}) ||
        isBuilt(*file))
      throw UserError(tr("{0} needs a file to write, but '{1}' is part of a program", name, *file));
    writeFile(*file, empty);
    setenv(variable, fs::absolute(*file).c_str(), true);
  }
}

std::string kindsOfTool(const std::string& tool) {
  if (tool == "memcheck") return "";  // Its users want to know what is wrong, whatever that is.
  if (tool == "racecheck") return "race,stream-race";
  if (tool == "initcheck") return "uninitialized";
  if (tool == "synccheck") return "barrier";
  throw UserError(
      tr("--tool must be memcheck, racecheck, initcheck or synccheck, not '{0}'", tool));
}

}  // namespace

int check(const Strings& arguments) {
  using namespace lockstep::check;
  const auto dashes = std::ranges::find(arguments, "--");
  Strings flags(arguments.begin(), dashes);
  passReport(flags, "--json", kJsonVariable, "{\"findings\": []}\n");
  passReport(flags, "--sarif", kSarifVariable,
             R"({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Lockstep"}}, )"
             "\"results\": []}]}\n");
  if (std::erase(flags, "--strict") > 0) setenv(kStrictVariable, "1", true);
  if (const auto kinds = takeValue(flags, "--only")) setenv(kOnlyVariable, kinds->c_str(), true);
  if (const auto kinds = takeValue(flags, "--ignore"))
    setenv(kIgnoreVariable, kinds->c_str(), true);
  if (const auto file = takeValue(flags, "--suppressions")) {
    setenv(kSuppressionsVariable, fs::absolute(*file).c_str(), true);
  }
  Options::fromEnvironment();  // A mistake shows before the build.

  if (flags.empty() || !isBuilt(flags.front())) flags.insert(flags.begin(), "--check");
  flags.insert(flags.end(), dashes, arguments.end());
  setenv("LOCKSTEP_DEVICE", "cpu", true);
  setenv("LOCKSTEP_OBSERVER", "check", true);
  return run(flags);
}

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
  if (!isBuilt(program)) throw UserError(tr("'{0}' is not an executable", *word));
  setenv(lockstep::check::kStatusVariable, status.c_str(), true);
  append(ours, {"--ignore", ignored, program, "--"});
  ours.insert(ours.end(), word + 1, arguments.end());
  return check(ours);
}

}  // namespace lockstep::cli
