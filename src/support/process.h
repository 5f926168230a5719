#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

#include "support/text.h"

namespace lockstep {

/// A child process. One that is still running when this goes is killed.
class Process {
 public:
  struct Streams {
    int input = -1;                ///< A descriptor to read as standard input; -1 inherits.
    std::filesystem::path errors;  ///< A file for standard error; empty inherits.
  };

  /// Looks command[0] up on the PATH. Throws UserError if it cannot start.
  explicit Process(const Strings& command, const Streams& streams = {-1, {}});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// The exit status as a shell gives it: 128 plus the signal, if one ended the process.
  int wait();

 private:
  pid_t id_ = 0;
  std::optional<int> status_;
};

/// Replaces this process. Throws UserError if the command cannot start.
[[noreturn]] void becomeProcess(const std::string& program, const Strings& command);

/// What a command prints on standard output. Empty if it cannot run.
std::string outputOf(const Strings& command);

std::optional<std::filesystem::path> findOnPath(const std::string& program);

/// The command as one would type it in a shell.
std::string shellText(const Strings& command);

}  // namespace lockstep
