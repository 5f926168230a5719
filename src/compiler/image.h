// The device code inside objects and executables: NUL-terminated PTX under a line that names the
// format. Users keep these files, so a change of format needs a new number.
#pragma once

#include <string>
#include <string_view>

#include "support/text.h"

namespace lockstep::compiler {

/// For the runtime to load.
std::string executableImage(std::string_view ptx);

/// For the device link to find.
std::string relocatableImage(std::string_view ptx);

/// The PTX of each relocatable image in an object or a static library. Throws UserError for one
/// from a later release.
Strings relocatableImagesIn(std::string_view bytes, const std::string& fileName);

}  // namespace lockstep::compiler
