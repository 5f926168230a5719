// `lockstep check`. The CPU device loads the checker, which gets its options in the environment.
#include <cstdlib>
#include <filesystem>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/grading/grader.h"
#include "cli/manual.h"
#include "cli/program.h"
#include "compiler/build/session.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"
#include "tools/check/report/options.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

/// The file is there even if the build fails, or the program is killed.
void passReport(const Arguments& given, const std::string& name, const char* variable,
                std::string_view empty) {
  if (const auto file = given[name]) {
    checkReportFile(name, *file);
    writeFile(*file, empty);
    setenv(variable, fs::absolute(*file).c_str(), true);
  }
}

}  // namespace

int check(const Strings& arguments) {
  using namespace lockstep::check;
  Arguments given = parseFor("check", arguments);
  Strings& flags = given.flags;
  const Grader grader(given, true);
  passReport(given, "--sarif", kSarifVariable,
             R"({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Lockstep"}}, )"
             R"("invocations": [{"executionSuccessful": false}], "results": []}]})"
             "\n");
  if (given["--strict"]) setenv(kStrictVariable, "1", true);
  if (given["--no-suppressions"]) setenv(kNoSuppressionsVariable, "1", true);
  if (const auto kinds = given["--only"]) setenv(kOnlyVariable, kinds->c_str(), true);
  if (const auto kinds = given["--ignore"]) setenv(kIgnoreVariable, kinds->c_str(), true);
  if (const auto file = given["--suppressions"]) {
    setenv(kSuppressionsVariable, fs::absolute(*file).c_str(), true);
  }
  if (const std::string encoding = sourceEncoding(flags); !encoding.empty())
    setenv(kEncodingVariable, encoding.c_str(), true);
  Options::fromEnvironment();  // A mistake shows before the build.

  if (flags.empty() || !isExecutable(flags.front())) flags.insert(flags.begin(), "--check");
  setenv("LOCKSTEP_DEVICE", "cpu", true);
  setenv("LOCKSTEP_OBSERVER", "check", true);
  try {
    return runGraded(given.remaining(), grader);
  } catch (const compiler::StepFailed&) {
    report(tr("the build failed, so the run was incomplete and nothing is checked"));
    throw;
  }
}

}  // namespace lockstep::cli
