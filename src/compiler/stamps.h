// Tells whether the files that a build step looked at are still as it saw them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lockstep::compiler {

/// A record of the file's identity, size and times, or of its absence: a header that appears
/// earlier on the search path changes a build too. Records can be concatenated.
std::string stampOf(const std::filesystem::path& file);

/// For a step that has read files which nobody can name. It is never current.
std::string stampOfUnknownFiles();

bool stampsAreCurrent(std::string_view stamps);

}  // namespace lockstep::compiler
