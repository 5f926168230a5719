#include <fcntl.h>

#include <unistd.h>
#include <cstdlib>

#include "cli/clients.h"
#include "cli/commands.h"
#include "cli/grading/grader.h"
#include "cli/manual.h"
#include "cli/program.h"
#include "compiler/build/build.h"
#include "compiler/build/build_cache.h"
#include "compiler/stamps.h"
#include "gpus/model.h"
#include "support/environment.h"
#include "support/platform/modules.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;
using namespace compiler;

/// An executable that stays on this machine needs tuned code only if something here can run it.
bool mayRunTunedCode() {
  return fs::exists("/dev/nvidiactl") || fs::exists("/dev/dxg") ||
         environmentText("LOCKSTEP_TUNING") == "on";
}

Strings cacheKey(const Strings& flags, const Options& options, const Toolkit& toolkit) {
  Strings key = {toolkit.root, fs::current_path(), mayRunTunedCode() ? "tuned" : ""};
  for (const char* name :
       {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "LOCKSTEP_UNTUNE"}) {
    key.push_back(environmentText(name).value_or(""));
  }
  if (std::ranges::count(options.architectures, "native") != 0)
    key.push_back(environmentText(gpus::kSimulateVariable).value_or(""));
  append(key, flags);
  return key;
}

fs::path cachedExecutable(const BuildCache& cache, const Strings& flags, const Options& options,
                          const Toolkit& toolkit) {
  const Strings key = cacheKey(flags, options, toolkit);
  if (const auto found = cache.find(key)) return found->file;
  Session session(options, toolkit, cache.folder());
  session.stamps = stampOf(executablePath());
  for (const std::string& file : options.optionFilesRead) session.stamps += stampOf(file);
  const fs::path executable = session.scratchFile("");
  buildExecutable(session, executable);
  return cache.store(key, {executable, session.stamps}).file;
}

/// Builds where the options say, or else in a file that goes when the program ends.
std::string uncachedExecutable(const Options& options, const Toolkit& toolkit) {
  Session session(options, toolkit, fs::temp_directory_path());
  const fs::path executable =
      options.output.empty() ? session.scratchFile("") : fs::absolute(options.output);
  buildExecutable(session, executable);
  if (!options.output.empty()) return executable;
  return pathOfDescriptor(getpid(), open(executable.c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

int run(const Strings& arguments) {
  return runGraded(arguments, {parseFor("run", arguments), false});
}

int runGraded(const Strings& arguments, const Grader& grader) {
  const Arguments given = parseFor("run", arguments);
  const Strings &flags = given.flags, &tail = given.tail;
  if (given["--explain"]) setenv("LOCKSTEP_EXPLAIN", "1", true);
  chooseSimulatedGpu(given);
  const Toolkit toolkit = Toolkit::ours();
  // There is nothing to build for `lockstep check -- COMMAND` either.
  if ((flags.empty() || flags == Strings{"--check"}) && tail.size() > 1) {
    if (const auto status = grader.start()) return *status;
    becomeClient({tail.begin() + 1, tail.end()}, toolkit);
  }

  std::string executable;
  std::string name;
  if (namesExecutable(flags)) {
    name = flags.front();
    executable = fs::absolute(name);
  } else {
    Options options = programOptions(flags);
    options.tunesForGpu = !options.output.empty() || mayRunTunedCode();
    const auto cache =
        options.output.empty() && !options.showsResources ? BuildCache::open() : std::nullopt;
    executable = cache ? cachedExecutable(*cache, flags, options, toolkit).string()
                       : uncachedExecutable(options, toolkit);
    name = programName(options);
  }

  Strings command = {name};
  if (!tail.empty()) command.insert(command.end(), tail.begin() + 1, tail.end());
  setenv("LOCKSTEP_HOME", toolkit.root.c_str(), true);
  if (const auto status = grader.start()) return *status;
  becomeProcess(executable, command);
}

}  // namespace lockstep::cli
