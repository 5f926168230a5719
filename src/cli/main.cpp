#include <cstdlib>
#include <filesystem>

#include "cli/commands.h"
#include "cli/manual/views.h"
#include "cli/terminal_text.h"
#include "compiler/session.h"
#include "compiler/words.h"
#include "support/error.h"
#include "support/language.h"
#include "support/locale_names.h"

namespace lockstep::cli {
namespace {

/// Obeys and removes each "--lang NAME" or "--lang=NAME", up to the word that ends our flags.
void takeLanguage(Strings& words, bool (*isEnd)(const std::string&)) {
  const std::string flag = "--lang";
  for (auto word = words.begin(); word != words.end() && !isEnd(*word);) {
    const bool isJoined = word->starts_with(flag + "=");
    if (!isJoined && *word != flag) {
      ++word;
      continue;
    }
    if (!isJoined && word + 1 == words.end()) throw UserError(tr("{0} needs a value", flag));
    const std::string name = isJoined ? word->substr(flag.size() + 1) : word[1];
    const char* language = firstKnownLanguage(name.c_str());
    if (language == nullptr) throw UserError(tr("--lang must be en or zh, not '{0}'", name));
    setenv(kLanguageVariable, language, true);
    word = words.erase(word, word + (isJoined ? 1 : 2));
  }
}

[[noreturn]] void refuseCommand(const std::string& verb) {
  Strings verbs;
  for (const Command& command : allCommands()) verbs.emplace_back(command.name);
  const std::string guess = contains(verb, ".") ? "run " + verb : compiler::nearest(verb, verbs);
  throw UserError(tr("unknown command '{0}'; did you mean 'lockstep {1}'?", verb, guess));
}

bool asksForHelp(const Strings& arguments) {
  return std::any_of(arguments.begin(), std::ranges::find(arguments, "--"),
                     [](const std::string& word) { return isOneOf(word, {"--help", "-h"}); });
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

int dispatch(const std::string& name, Strings words) {
  if (isOneOf(name, {"compute-sanitizer", "cuda-memcheck"})) {
    // No "--" sets the program's own arguments apart here.
    takeLanguage(words, [](const std::string& word) { return !word.starts_with('-'); });
    return sanitize(words);
  }
  takeLanguage(words, [](const std::string& word) { return word == "--"; });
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
