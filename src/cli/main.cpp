#include <cstdio>
#include <filesystem>

#include "cli/commands.h"
#include "compiler/session.h"
#include "compiler/words.h"
#include "support/error.h"

namespace lockstep::cli {
namespace {

struct Command {
  const char* name;
  int (*perform)(const Strings&);
  const char* usage;
  const char* summary;
};

constexpr Command kCommands[] = {
    {"run", run, "[--explain] [nvcc flags] FILE... [-- program arguments]",
     "Builds a program in the cache and runs it. FILE may also be a built executable.\n"
     "      --explain tells how each kernel was compiled for the CPU."},
    {"check", check, "[options] [nvcc flags] FILE... [-- program arguments]",
     "Runs a program on the CPU, and explains its memory faults, races and other CUDA bugs.\n"
     "      Options: --json FILE, --sarif FILE, --strict, --only KINDS, --ignore KINDS,\n"
     "      --suppressions FILE."},
    {"cc", cc, "[nvcc flags] FILE...",
     "Builds as nvcc does. `lockstep cc --help` lists the flags."},
    {"profile", profile, "[--gpu NAME] [--json|--html|--trace FILE] [nvcc flags] FILE... [-- ...]",
     "Runs a program and shows why it would be slow on a GPU: h100, a100, t4 or rtx4090.\n"
     "      `lockstep profile --compare BEFORE.json AFTER.json` shows what an edit changed."},
};

void showHelp(std::FILE* stream) {
  std::fputs("Lockstep builds CUDA programs, and runs them on the CPU or on a GPU.\n\n", stream);
  for (const Command& command : kCommands) {
    std::fprintf(stream, "  lockstep %s %s\n      %s\n", command.name, command.usage,
                 command.summary);
  }
  std::fputs(
      "  lockstep --version\n\n"
      "LOCKSTEP_DEVICE=cpu|gpu chooses the device. By default it is a GPU, if there is one.\n",
      stream);
}

int dispatch(const Strings& words) {
  const std::string name = std::filesystem::path(words[0]).filename();
  if (name == "nvcc") return cc({words.begin() + 1, words.end()});
  if (isOneOf(name, {"compute-sanitizer", "cuda-memcheck"})) {
    return sanitize({words.begin() + 1, words.end()});
  }
  if (words.size() == 1) {
    showHelp(stderr);
    return EXIT_FAILURE;
  }
  const std::string& verb = words[1];
  const Strings arguments(words.begin() + 2, words.end());
  if (isOneOf(verb, {"--help", "-h", "help"}) || (verb != "cc" && arguments == Strings{"--help"})) {
    showHelp(stdout);
    return EXIT_SUCCESS;
  }
  if (isOneOf(verb, {"--version", "-V"})) {
    std::puts("Lockstep " LOCKSTEP_VERSION);
    return EXIT_SUCCESS;
  }
  Strings verbs;
  for (const Command& command : kCommands) {
    if (verb == command.name) return command.perform(arguments);
    verbs.emplace_back(command.name);
  }
  const std::string guess = contains(verb, ".") ? "run " + verb : compiler::nearest(verb, verbs);
  throw UserError("unknown command '" + verb + "'; did you mean 'lockstep " + guess + "'?");
}

}  // namespace
}  // namespace lockstep::cli

int main(int count, char** words) {
  try {
    return lockstep::cli::dispatch({words, words + count});
  } catch (const lockstep::compiler::StepFailed&) {
    return EXIT_FAILURE;
  } catch (const std::exception& error) {
    lockstep::report(error.what());
    return EXIT_FAILURE;
  }
}
