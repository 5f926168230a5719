#pragma once

#include <string_view>

namespace lockstep {

/// Whether a source file is a header of the toolkit or of the system, and so not the user's. Only
/// the path decides, since a program outlives the folders that it was built from.
bool isLibraryFile(std::string_view path);

}  // namespace lockstep
