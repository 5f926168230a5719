// The forms in which the table of commands is shown.
#pragma once

#include <string>

#include "cli/manual.h"

namespace lockstep::cli {

/// "lockstep cache [size|clear]"
std::string usageOf(const Command& command);

std::string overallHelp();
std::string helpFor(const Command& command);

/// In roff, and in the language of messages.
std::string overallManPage();
std::string manPageFor(const Command& command);

/// Throws UserError for a shell that we do not know.
std::string completionScript(const std::string& shell);

/// What the last of `words`, which follow "lockstep", could become: on each line a candidate, a tab
/// and its description. Without any, the shell offers files.
std::string completionsOf(Strings words);

}  // namespace lockstep::cli
