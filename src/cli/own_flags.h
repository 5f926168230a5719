// A command's own flags stand among nvcc's, and must be taken out before the build sees them.
#pragma once

#include <optional>

#include "support/text.h"

namespace lockstep::cli {

/// Removes each `flag VALUE` or `flag=VALUE` from the words before any "--". The last one counts.
std::optional<std::string> takeValue(Strings& words, const std::string& flag);

}  // namespace lockstep::cli
