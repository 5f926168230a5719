#include "cli/recording.h"

#include <csignal>
#include <cstdlib>
#include <set>

#include "compiler/flags/file_kinds.h"
#include "compiler/toolkit.h"
#include "support/environment.h"
#include "support/files.h"
#include "support/language.h"
#include "support/platform/modules.h"
#include "support/process.h"
#include "tools/profile/advice/advice.h"
#include "tools/profile/json.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

std::string titleOf(const Strings& words) {
  if (words[0] == "--") return join({words.begin() + 1, words.end()}, " ");
  const auto source = std::ranges::find_if(words, compiler::namesSourceOrHeader);
  return fs::path(source < std::ranges::find(words, "--") ? *source : words[0]).filename();
}

int runRecording(const Strings& words, const fs::path& folder) {
  if (!environmentText("LOCKSTEP_DEVICE")) setenv("LOCKSTEP_DEVICE", "cpu", true);
  setenv("LOCKSTEP_OBSERVER", "profile", true);
  setenv(profile::kFolderVariable, absolute(folder).c_str(), true);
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

}  // namespace

Recording record(const Strings& words, const gpus::Model& gpu) {
  setenv(profile::kGpuVariable, gpu.name, true);
  const TemporaryFolder folder;
  const int status = runRecording(words, folder.path());
  const std::set<fs::path> parts{fs::directory_iterator(folder.path()), fs::directory_iterator()};
  if (parts.empty() && status != EXIT_SUCCESS) {
    if (status > 128) report(tr("there is no profile, because a signal ended the program"));
    return {status};
  }
  if (parts.empty())
    report(tr("nothing was recorded: the program did not use CUDA, or skipped exit()"));
  profile::Report whole{.program = titleOf(words), .gpu = gpu.name};
  for (const fs::path& part : parts) merge(whole, profile::readReport(part));
  conclude(whole);
  return {status, std::move(whole)};
}

}  // namespace lockstep::cli
