// gdb shows a file's bytes, and counts only line feeds. So it gets a plain copy of each source that
// is saved in another way.
#pragma once

#include <filesystem>

#include "support/text.h"

namespace lockstep::cli {

/// Writes the copies into `folder`, and returns the arguments that make gdb read them.
Strings showPlainSources(const std::filesystem::path& executable, const std::string& encoding,
                         const std::filesystem::path& folder);

}  // namespace lockstep::cli
