#include <cstdlib>
#include <filesystem>

#include "cli/commands.h"
#include "cli/manual/views.h"
#include "cli/stand_ins/stand_ins.h"
#include "cli/terminal_text.h"
#include "compiler/build/session.h"
#include "compiler/flags/words.h"
#include "support/error.h"
#include "support/language.h"
#include "support/locale_names.h"

namespace lockstep::cli {
namespace {

[[noreturn]] void refuseCommand(const std::string& verb) {
  Strings verbs;
  for (const Command& command : allCommands()) verbs.emplace_back(command.name);
  const std::string guess = contains(verb, ".") ? "run " + verb : compiler::nearest(verb, verbs);
  throw UserError(tr("unknown command '{0}'; did you mean 'lockstep {1}'?", verb, guess));
}

bool asksForHelp(const Strings& arguments) {
  return !Arguments(arguments, {{"--help"}, {"-h"}}).values.empty();
}

int perform(const std::string& verb, const Strings& arguments) {
  if (isOneOf(verb, {"--help", "-h", "help"})) {
    if (!arguments.empty() && findCommand(arguments[0])) return perform(arguments[0], {"--help"});
    show(overallHelp());
    return EXIT_SUCCESS;
  }
  if (isOneOf(verb, {"--version", "-V"})) {
    show("Lockstep " LOCKSTEP_VERSION "\n");
    return EXIT_SUCCESS;
  }
  if (verb == "complete") return complete(arguments);
  if (verb == "write-manuals") return writeManuals(arguments);
  const Command* command = findCommand(verb);
  if (command == nullptr) refuseCommand(verb);
  if (verb == "cc" || !asksForHelp(arguments)) return command->perform(arguments);
  show(helpFor(*command));
  return EXIT_SUCCESS;
}

int dispatch(const std::string& name, const Strings& allWords) {
  // A wheel holds no links, so its launchers say which name they have.
  if (name == "lockstep" && allWords.size() > 1 && allWords[0] == "as")
    return dispatch(allWords[1], {allWords.begin() + 2, allWords.end()});
  const std::map<std::string, int (*)(const Strings&)> standIns = {{"compute-sanitizer", sanitize},
                                                                   {"cuda-memcheck", sanitize},
                                                                   {"nvprof", nvprof},
                                                                   {"nsys", nsys},
                                                                   {"ncu", ncu},
                                                                   {"nvidia-smi", nvidiaSmi},
                                                                   {"cuobjdump", cuobjdump}};
  if (standIns.contains(name)) return standIns.at(name)(allWords);
  const Arguments given(allWords, {{"--lang", "LANGUAGE"}});
  chooseLanguage(given);
  const Strings words = given.remaining();
  if (name == "cuda-gdb") return cudaGdb(words);
  if (name == "nvcc") return cc(words);
  if (!words.empty()) return perform(words[0], {words.begin() + 1, words.end()});
  show(overallHelp(), stderr);
  return EXIT_FAILURE;
}

}  // namespace
}  // namespace lockstep::cli

int main(int count, char** words) {
  try {
    return lockstep::cli::dispatch(std::filesystem::path(words[0]).filename(),
                                   {words + 1, words + count});
  } catch (const lockstep::compiler::StepFailed&) {
    return EXIT_FAILURE;
  } catch (const std::exception& error) {
    lockstep::report(error.what());
    return EXIT_FAILURE;
  }
}
