#pragma once

#include <string_view>

namespace lockstep {

/// Whether a source file is a header of the toolkit or of the system, and so not the user's. A
/// program outlives the folders that it was built from, so the path alone decides for a file that
/// is gone.
bool isLibraryFile(std::string_view path);

}  // namespace lockstep
