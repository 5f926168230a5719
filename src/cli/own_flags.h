// A command's own flags stand among nvcc's, and must be taken out before the build sees them.
#pragma once

#include <filesystem>
#include <optional>

#include "support/text.h"

namespace lockstep::cli {

/// Removes each `flag VALUE` or `flag=VALUE` from the words before any "--". The last one counts.
std::optional<std::string> takeValue(Strings& words, const std::string& flag);

/// For the value of a flag such as --json. A mistake should show before a long run, and
/// `--json program.cu` must not overwrite the program. Throws UserError.
void checkReportFile(const std::string& flag, const std::filesystem::path& file);

}  // namespace lockstep::cli
