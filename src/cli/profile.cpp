#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/manual.h"
#include "cli/program.h"
#include "compiler/flags/file_kinds.h"
#include "compiler/toolkit.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"
#include "support/platform/modules.h"
#include "support/process.h"
#include "tools/profile/advice/advice.h"
#include "tools/profile/json.h"
#include "tools/profile/model/gpu.h"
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

std::string titleOf(const Strings& words) {
  if (words[0] == "--") return join({words.begin() + 1, words.end()}, " ");
  const auto source = std::ranges::find_if(words, compiler::namesSourceOrHeader);
  return fs::path(source < std::ranges::find(words, "--") ? *source : words[0]).filename();
}

int runRecording(const Strings& words, const fs::path& folder) {
  if (!environmentText("LOCKSTEP_DEVICE")) setenv("LOCKSTEP_DEVICE", "cpu", true);
  setenv("LOCKSTEP_OBSERVER", "profile", true);
  setenv(kFolderVariable, absolute(folder).c_str(), true);
  const fs::path timeline = compiler::Toolkit::ours().root / "lib64/liblockstep-timeline.so";
  setenv("LOCKSTEP_TIMELINE_LIBRARY", timeline.c_str(), true);
  Strings command = {executablePath(), "run"};
  append(command, words);
  Process program(command);
  // Ctrl-C reaches both processes. This one stays to show what was recorded, and to clean up.
  const auto handler = std::signal(SIGINT, SIG_IGN);
  const int status = program.wait();
  std::signal(SIGINT, handler);
  return status;
}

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
  Report result{
      .gpu =
          gpus::named(given["--gpu"].value_or((simulated ? *simulated : gpus::kH100).name)).name};
  setenv(kGpuVariable, result.gpu.c_str(), true);
  std::vector<std::pair<const Output*, fs::path>> outputs;
  for (const Output& output : kOutputs) {
    if (const auto file = given[output.flag]) {
      checkReportFile(output.flag, *file);
      outputs.emplace_back(&output, *file);
    }
  }
  result.encoding = sourceEncoding(words);
  if (words.empty()) throw UserError(tr("there is no program to profile; name a .cu file"));
  result.program = titleOf(words);

  const TemporaryFolder folder;
  const int status = runRecording(words, folder.path());
  const std::set<fs::path> parts{fs::directory_iterator(folder.path()), fs::directory_iterator()};
  if (parts.empty() && status != EXIT_SUCCESS) {
    if (status > 128) report(tr("there is no profile, because a signal ended the program"));
    return status;
  }
  if (parts.empty())
    report(tr("nothing was recorded: the program did not use CUDA, or skipped exit()"));
  for (const fs::path& part : parts) merge(result, readReport(part));
  conclude(result);
  std::fputs(forTerminal(summary(result)).c_str(), stderr);
  for (const auto& [output, file] : outputs) writeFile(file, output->contents(result));
  return status;
}

}  // namespace lockstep::cli
