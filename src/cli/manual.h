// The table of commands and their options, behind dispatch, --help, completion and the man pages.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace lockstep::cli {

// Texts are in English and marked with N_. Those who show them translate them.

/// A flag such as "--json", or a word that may follow the command, such as "clear".
struct Option {
  std::string name;
  std::string value;  ///< What stands for its value in the help. Empty if it takes none.
  std::string help;
  Strings choices;  ///< For that value. Empty if any will do.

  /// "--json FILE"
  std::string heading() const;
  /// The translated help, with the choices.
  std::string description() const;
};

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

/// What every command takes.
const std::vector<Option>& commonOptions();

/// nvcc's flags, under each of their names.
std::vector<Option> compilerOptions();

const std::vector<Option>& environmentVariables();

}  // namespace lockstep::cli
