#include <cstdio>
#include <sstream>

#include "cli/commands.h"
#include "cli/program.h"
#include "cli/terminal_text.h"
#include "compiler/build/build.h"
#include "compiler/build/link.h"
#include "compiler/flags/architecture.h"
#include "compiler/flags/flags.h"
#include "compiler/flags/words.h"
#include "support/environment.h"
#include "support/language.h"

namespace lockstep::cli {
namespace {

using compiler::Goal;

/// Build tools recognise the compiler by the second line, and read the release from the third.
constexpr const char* kBanner = "Lockstep " LOCKSTEP_VERSION
                                ", an open CUDA toolkit; it is not made by NVIDIA\n"
                                "Compatible with nvcc: NVIDIA (R) Cuda compiler driver\n"
                                "Cuda compilation tools, release 13.0, V13.0.0\n";

Strings withEnvironmentFlags(const Strings& arguments) {
  Strings all = compiler::shellWords(environmentText("NVCC_PREPEND_FLAGS").value_or(""));
  append(all, arguments);
  append(all, compiler::shellWords(environmentText("NVCC_APPEND_FLAGS").value_or("")));
  return all;
}

/// CMake learns the toolkit's layout from these lines of -v.
void showLayout(const compiler::Toolkit& toolkit) {
  const auto show = [](const char* name, const std::string& value) {
    std::fprintf(stderr, "#$ %s=%s\n", name, value.c_str());
  };
  show("TOP", toolkit.root);
  show("PATH", environmentText("PATH").value_or(""));
  show("INCLUDES", shellText({"-I" + toolkit.headers().string()}));
  show("LIBRARIES", shellText({compiler::libraryFlag(toolkit)}));
}

void listArchitectures(const char* prefix) {
  for (const int number : compiler::kArchitectures) std::printf("%s_%d\n", prefix, number);
}

void build(const compiler::Options& options, const compiler::Toolkit& toolkit) {
  compiler::Session session(options, toolkit, std::filesystem::temp_directory_path());
  if (options.verbose || options.dryRun) {
    std::fprintf(stderr, "#$ DEVICE_CODE= -arch compute_%s\n", session.architectures[0].c_str());
  }
  compiler::build(session);
}

}  // namespace

int cc(const Strings& arguments) {
  const compiler::Toolkit toolkit = compiler::Toolkit::ours();
  if (arguments.size() == 2 && isOneOf(arguments[0], {"-run", "--run"})) {
    // Meson quotes the name, because NVIDIA's nvcc passes it to a shell.
    std::filesystem::path program = arguments[1];
    if (arguments[1].starts_with('"')) std::istringstream(arguments[1]) >> program;
    if (isExecutable(program)) becomeProcess(absolute(program), {program});
  }
  // CMake asks with a file name that nvcc rejects, so this cannot wait for the parser.
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool isForAnother =
        i > 0 && (arguments[i - 1].starts_with("-X") || arguments[i - 1].ends_with("-options"));
    if (isForAnother || !isOneOf(arguments[i], {"-v", "--verbose", "-dryrun", "--dryrun"}))
      continue;
    showLayout(toolkit);
    break;
  }
  const compiler::Options options = compiler::parseOptions(withEnvironmentFlags(arguments));
  switch (options.goal) {
    case Goal::Version: std::fputs(kBanner, stdout); break;
    case Goal::Help:
      show(tr("usage: lockstep cc [flags] FILE...\n       nvcc [flags] FILE...") + "\n\n" +
           compiler::flagsHelp());
      break;
    case Goal::ListArchitectures: listArchitectures("compute"); break;
    case Goal::ListCodes: listArchitectures("sm"); break;
    default: build(options, toolkit);
  }
  if (options.goal == Goal::Run && !options.dryRun) {
    Strings command = {absolute(compiler::linkedFile(options))};
    append(command, options.runArguments);
    becomeProcess(command.front(), command);
  }
  return EXIT_SUCCESS;
}

}  // namespace lockstep::cli
