// Keeps a program within its limits of time, memory and output.
#pragma once

#include <optional>
#include <string>

#include "cli/arguments.h"

namespace lockstep::cli {

struct Limits {
  /// Throws UserError.
  explicit Limits(const Arguments& given);

  bool any() const { return seconds || memoryBytes || outputBytes; }

  std::optional<double> seconds, memoryBytes, outputBytes;
};

struct Ending {
  int status;         ///< As a shell gives it.
  std::string limit;  ///< The one that was passed, if any: its flag without the dashes.
};

/// Forks. The child gets nothing, and goes on to become the program. The parent gets its ending.
std::optional<Ending> supervise(const Limits& limits);

}  // namespace lockstep::cli
