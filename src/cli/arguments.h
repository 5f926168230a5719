// A command's own flags stand among nvcc's, and must be taken out before the build sees them.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "support/text.h"

namespace lockstep::cli {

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

struct Arguments {
  enum class End { AtDashes, AtProgram };

  /// Takes out each `flag`, `flag VALUE` or `flag=VALUE` of the options. Throws UserError.
  Arguments(const Strings& words, const std::vector<Option>& options, End end = End::AtDashes);

  /// The last value of that flag. It is empty for a flag that takes none.
  std::optional<std::string> operator[](const std::string& flag) const;
  Strings remaining() const;

  std::multimap<std::string, std::string> values;
  Strings flags;  ///< The other words before the end.
  Strings tail;   ///< From the end on.
};

/// For the value of a flag such as --json. A mistake should show before a long run, and
/// `--json program.cu` must not overwrite the program. Throws UserError.
void checkReportFile(const std::string& flag, const std::filesystem::path& file);

}  // namespace lockstep::cli
