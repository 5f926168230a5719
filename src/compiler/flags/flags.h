// The table of nvcc's flags, behind the parser, its suggestions and --help.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/flags/options.h"

namespace lockstep::compiler {

/// The parser's state: the options so far, and what only steers the parsing.
struct CommandLine : Options {
  std::optional<Language> language;
  std::string architecture;  ///< Of the last -arch.
  bool forwardsUnknown = false;
  Strings unknown;
  Strings optionFiles;  ///< Named, but not read yet.
};

enum class Takes {
  Nothing,
  Value,  ///< After `=` or a space; after a one-letter name, also directly.
  List,   ///< The same, cut at commas.
};

/// Called once for each item of a list, and with "" for a flag that takes nothing.
using Effect = std::function<void(CommandLine&, const std::string&)>;

struct Flag {
  std::string_view name;
  std::string_view shortName;
  Takes takes;
  std::string_view help;
  Effect effect;
  Strings choices;  ///< Empty if any value will do.
};

const std::vector<Flag>& allFlags();

std::string flagsHelp();

}  // namespace lockstep::compiler
