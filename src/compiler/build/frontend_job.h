#pragma once

#include <optional>

#include "compiler/build/session.h"

namespace lockstep::compiler {

/// One run of lockstep-clang, which starts at once and goes on beside other work.
class FrontendJob {
 public:
  /// `input` is a descriptor for its standard input, or -1.
  FrontendJob(Session& session, const Strings& arguments, int input = -1);

  /// Waits, shows the messages and gives the stamps of what was read. Throws StepFailed.
  std::string finish();

  /// The same without messages; empty if the job failed.
  std::optional<std::string> finishQuietly();

 private:
  Session& session_;
  std::filesystem::path messages_;
  std::filesystem::path stamps_;
  std::optional<Process> process_;
};

}  // namespace lockstep::compiler
