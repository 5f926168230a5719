// compute-sanitizer and cuda-memcheck: `lockstep check` under their names and flags.
#include <cstdlib>
#include <filesystem>

#include "cli/commands.h"
#include "cli/program.h"
#include "cli/stand_ins/stand_ins.h"
#include "support/error.h"
#include "support/language.h"
#include "support/process.h"
#include "tools/check/report/options.h"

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
  std::vector<Option> options = {{"--quiet"}, {"-q"}};
  for (const char* name : {"--tool", "--leak-check", "--error-exitcode", "--log-file",
                           // The rest have no effect.
                           "--racecheck-report", "--report-api-errors", "--show-backtrace",
                           "--print-limit", "--print-level", "--target-processes", "--demangle",
                           "--check-device-heap", "--track-stream-ordered-races", "--padding",
                           "--launch-timeout", "--destroy-on-device-error"}) {
    options.push_back({name, "X"});
  }
  const Arguments given = parseAs("compute-sanitizer", arguments, options);
  Strings ours = {"--only", kindsOfTool(given["--tool"].value_or("memcheck")), "--ignore",
                  given["--leak-check"] == "full" ? "" : "leak"};
  if (const auto log = given["--log-file"]) {
    checkReportFile("--log-file", *log);
    setenv(lockstep::check::kLogVariable, fs::absolute(*log).c_str(), true);
  }
  if (given.tail.empty()) throw UserError(tr("name the program to check"));
  const auto word = given.tail.begin();
  const std::string program =
      exists(fs::path(*word)) ? *word : findOnPath(*word).value_or(*word).string();
  if (!isExecutable(program)) throw UserError(tr("'{0}' is not an executable", *word));
  // These tools pass the program's own status on unless they are given another.
  setenv(lockstep::check::kStatusVariable, given["--error-exitcode"].value_or("0").c_str(), true);
  append(ours, {program, "--"});
  ours.insert(ours.end(), word + 1, given.tail.end());
  return check(ours);
}

}  // namespace lockstep::cli
