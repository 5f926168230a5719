// `lockstep check`. The checker is part of the CPU device, and gets its options in the environment.
#include <cstdlib>
#include <filesystem>

#include "check/options.h"
#include "cli/commands.h"
#include "cli/own_flags.h"
#include "cli/program.h"
#include "compiler/session.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

/// The file is there even if the build fails, or the program is killed.
void passReport(Strings& flags, const std::string& name, const char* variable,
                std::string_view empty) {
  if (const auto file = takeValue(flags, name)) {
    checkReportFile(name, *file);
    writeFile(*file, empty);
    setenv(variable, fs::absolute(*file).c_str(), true);
  }
}

}  // namespace

int check(const Strings& arguments) {
  using namespace lockstep::check;
  const auto dashes = std::ranges::find(arguments, "--");
  Strings flags(arguments.begin(), dashes);
  passReport(flags, "--json", kJsonVariable, "{\"outcome\": \"not-run\", \"findings\": []}\n");
  passReport(flags, "--sarif", kSarifVariable,
             R"({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Lockstep"}}, )"
             R"("invocations": [{"executionSuccessful": false}], "results": []}]})"
             "\n");
  if (std::erase(flags, "--strict") > 0) setenv(kStrictVariable, "1", true);
  if (const auto kinds = takeValue(flags, "--only")) setenv(kOnlyVariable, kinds->c_str(), true);
  if (const auto kinds = takeValue(flags, "--ignore"))
    setenv(kIgnoreVariable, kinds->c_str(), true);
  if (const auto file = takeValue(flags, "--suppressions")) {
    setenv(kSuppressionsVariable, fs::absolute(*file).c_str(), true);
  }
  if (const std::string encoding = sourceEncoding(flags); !encoding.empty())
    setenv(kEncodingVariable, encoding.c_str(), true);
  Options::fromEnvironment();  // A mistake shows before the build.

  if (flags.empty() || !isExecutable(flags.front())) flags.insert(flags.begin(), "--check");
  flags.insert(flags.end(), dashes, arguments.end());
  setenv("LOCKSTEP_DEVICE", "cpu", true);
  setenv("LOCKSTEP_OBSERVER", "check", true);
  try {
    return run(flags);
  } catch (const compiler::StepFailed&) {
    report(tr("the build failed, so the run was incomplete and nothing is checked"));
    throw;
  }
}

}  // namespace lockstep::cli
