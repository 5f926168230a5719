// What `run` and `check` do for a teacher's script: limits, and reports that say how the run ended.
#pragma once

#include "cli/grading/supervisor.h"
#include "support/files.h"

namespace lockstep::cli {

class Grader {
 public:
  /// Writes reports that say "not-run", in case the build fails. Throws UserError.
  Grader(const Arguments& given, bool checks);

  /// Returns in the process that is to become the program. Another may stay behind to watch it,
  /// and gets the exit status.
  std::optional<int> start() const;

 private:
  const Limits limits_;
  const bool checks_;
  std::optional<TemporaryFolder> folder_;
  std::filesystem::path json_, junit_;
};

}  // namespace lockstep::cli
