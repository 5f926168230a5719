#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "compiler/flags/architecture.h"
#include "compiler/flags/options.h"
#include "compiler/toolkit.h"
#include "support/files.h"
#include "support/process.h"

namespace lockstep::compiler {

/// A tool has failed, and has already said why.
struct StepFailed : std::exception {};

/// What the steps of one build share.
class Session {
 public:
  /// `scratchParent` is where the intermediate files go.
  Session(Options options, Toolkit toolkit, const std::filesystem::path& scratchParent);

  const Options options;
  const Toolkit toolkit;
  const Architectures choice = chooseArchitectures(options.architectures);
  const Strings& architectures = choice.numbers;  ///< The newest comes first.

  /// Of every file that the build has depended on so far.
  std::string stamps;

  /// A new name among the intermediate files.
  std::filesystem::path scratchFile(const std::string& suffix);

  /// How messages call a file: one that was made from a source goes by that source's name.
  std::string nameOf(const std::filesystem::path& file) const;

  /// Says each thing once.
  void warn(const std::string& message) const;

  /// Shows the command under -v. False if this is a dry run.
  bool announce(const Strings& command) const;

  /// Runs a tool that talks to the user itself. Throws StepFailed.
  void run(const Strings& command) const;

  /// Shows a compiler's message, unless another pass has already shown it.
  void showOnce(const std::string& message);

 private:
  TemporaryFolder scratch_;
  int scratchFiles_ = 0;
  mutable std::set<std::string> shown_;
};

}  // namespace lockstep::compiler
