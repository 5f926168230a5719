#include <cstdio>
#include <cstdlib>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/manual.h"
#include "cli/program.h"
#include "cli/recording.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"
#include "tools/profile/json.h"
#include "tools/profile/show/views.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;
using namespace lockstep::profile;

struct Output {
  const char* flag;
  std::string (*contents)(const Report&);
};

constexpr Output kOutputs[] = {{"--json", toJson}, {"--html", page}, {"--trace", toChromeTrace}};

int compare(const Strings& arguments) {
  if (arguments.size() != 3 || arguments[0] != "--compare") {
    throw UserError(tr("usage: lockstep profile --compare BEFORE.json AFTER.json"));
  }
  const Report before = readReport(arguments[1]), after = readReport(arguments[2]);
  std::fputs(forTerminal(comparison(before, after)).c_str(), stdout);
  return EXIT_SUCCESS;
}

}  // namespace

int profile(const Strings& arguments) {
  const Arguments given = parseFor("profile", arguments);
  if (given["--compare"]) return compare(arguments);
  Strings words = given.remaining();
  chooseSimulatedGpu(given);
  const gpus::Model* simulated = gpus::simulated();
  const gpus::Model& gpu =
      gpus::named(given["--gpu"].value_or((simulated != nullptr ? *simulated : gpus::kH100).name));
  std::vector<std::pair<const Output*, fs::path>> outputs;
  for (const Output& output : kOutputs) {
    if (const auto file = given[output.flag]) {
      checkReportFile(output.flag, *file);
      outputs.emplace_back(&output, *file);
    }
  }
  const std::string encoding = sourceEncoding(words);
  if (words.empty()) throw UserError(tr("there is no program to profile; name a .cu file"));

  auto [status, result] = record(words, gpu);
  if (!result) return status;
  result->encoding = encoding;
  std::fputs(forTerminal(summary(*result)).c_str(), stderr);
  for (const auto& [output, file] : outputs) writeFile(file, output->contents(*result));
  return status;
}

}  // namespace lockstep::cli
