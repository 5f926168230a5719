// The table of commands and their options, behind dispatch, --help, completion and the man pages.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.h"
#include "support/text.h"

namespace lockstep::cli {

// Texts are in English and marked with N_. Those who show them translate them.

struct Command {
  const char* name;
  int (*perform)(const Strings&);
  const char* usage;
  const char* summary;  ///< One line.
  const char* details;
  std::vector<Option> options;
  bool takesCompilerFlags = false;
};

const std::vector<Command>& allCommands();

const Command* findCommand(std::string_view name);

/// Takes out the options of the command with that name.
Arguments parseFor(std::string_view command, const Strings& words);
/// Obeys --lang, if it is there.
void chooseLanguage(const Arguments& given);
/// Obeys --simulate, if it is there. Throws UserError, also if the environment names no GPU.
void chooseSimulatedGpu(const Arguments& given);

/// What every command takes.
const std::vector<Option>& commonOptions();

/// nvcc's flags, under each of their names.
std::vector<Option> compilerOptions();

const std::vector<Option>& environmentVariables();

}  // namespace lockstep::cli
