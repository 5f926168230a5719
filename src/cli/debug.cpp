// `lockstep debug` and cuda-gdb. Both start the system's gdb with our script; the rest of the
// debugger is a module that the CPU device loads.
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "abi/debug_build.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/manual.h"
#include "cli/plain_sources.h"
#include "cli/program.h"
#include "compiler/build/build.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;
using compiler::Toolkit;

/// Also sets the environment that the program will inherit from gdb.
Strings gdbCommand(const Toolkit& toolkit) {
#if !defined(__x86_64__)
  throw UserError(tr("the debugger needs an x86-64 processor"));
#endif
  if (!findOnPath("gdb")) {
    throw UserError(tr("the debugger needs gdb, which is not on the PATH: apt install gdb"));
  }
  setenv("LOCKSTEP_HOME", toolkit.root.c_str(), true);
  setenv("LOCKSTEP_DEVICE", "cpu", true);
  setenv("LOCKSTEP_OBSERVER", "debug", true);
  setenv("LOCKSTEP_LANG", messageLanguage(), true);
  // So that a kernel stops while the host is at its launch, and at the same point in every run.
  setenv("CUDA_LAUNCH_BLOCKING", "1", false);
  return {"gdb", "-ix", toolkit.root / "share/lockstep/gdb/start.py"};
}

bool isIndex(std::string_view text) {
  constexpr size_t kMostDigits = 9;
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  const Strings parts = split(text, ',');
  return parts.size() == std::ranges::count(text, ',') + size_t{1} && parts.size() <= 3 &&
         std::ranges::all_of(parts, [](const std::string& part) {
           const std::string_view digits = trim(part);
           return !digits.empty() && digits.size() <= kMostDigits &&
                  digits.find_first_not_of("0123456789") == std::string_view::npos;
         });
}

/// gdb's command for --block or --thread.
Strings choice(const Arguments& given, const std::string& word) {
  const std::string name = "--" + word;
  const auto value = given[name];
  if (!value) return {};
  if (!isIndex(*value)) {
    throw UserError(tr("{0} takes an index such as 5 or 5,1,0, not '{1}'", name, *value));
  }
  return {"-ex", "cuda " + word + " " + *value};
}

/// Returns gdb's arguments for the program, of which the executable is the last.
Strings build(Strings flags, const Toolkit& toolkit, const fs::path& folder) {
  flags.emplace_back("--debuggable");
  const compiler::Options options = programOptions(flags);
  const fs::path name = programName(options);
  const fs::path executable =
      options.output.empty() ? folder / name.filename() : fs::absolute(options.output);
  compiler::Session session(options, toolkit, folder);
  buildExecutable(session, executable);
  Strings arguments;
  if (findOnPath("bash")) {
    append(arguments,
           {"-ex", "set exec-wrapper " + shellText({"bash", "-c", R"(exec -a "$0" "$@")", name})});
  }
  arguments.push_back(executable);
  return arguments;
}

Strings useBuilt(const fs::path& file) {
  if (!contains(readFile(file), abi::kOutlineVariable))
    report(tr("warning: '{0}' was built without --debuggable, so its kernels show no variables",
              file));
  return {absolute(file)};
}

}  // namespace

int debug(const Strings& arguments) {
  Arguments given = parseFor("debug", arguments);
  Strings& flags = given.flags;
  const Toolkit toolkit = Toolkit::ours();
  Strings command = gdbCommand(toolkit);
  command.emplace_back("-q");
  append(command, choice(given, "block"));
  append(command, choice(given, "thread"));

  std::string line = "set args ";
  if (!given.tail.empty()) line += shellText({given.tail.begin() + 1, given.tail.end()});
  if (!isatty(STDIN_FILENO)) {
    // The commands on standard input are not the program's to read, and nobody answers questions.
    line += " < /dev/null";
    append(command, {"-ex", "set confirm off", "-ex", "set height 0", "-ex", "set width 0"});
  }
  append(command, {"-ex", line});

  const TemporaryFolder folder;
  const std::string encoding = sourceEncoding(flags);
  const Strings program =
      namesExecutable(flags) ? useBuilt(flags.front()) : build(flags, toolkit, folder.path());
  append(command, showPlainSources(program.back(), encoding, folder.path()));
  append(command, program);
  Process gdb(command);
  std::signal(SIGINT, SIG_IGN);  // Ctrl-C is for gdb.
  return gdb.wait();
}

int cudaGdb(const Strings& arguments) {
  Strings command = gdbCommand(Toolkit::ours());
  append(command, arguments);
  becomeProcess(findOnPath("gdb").value_or("gdb"), command);
}

}  // namespace lockstep::cli
