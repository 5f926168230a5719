// The device code inside objects and executables: NUL-terminated PTX under a line that names the
// format. Users keep these files, so a change of format needs a new number.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace lockstep::compiler {

/// For one architecture.
struct DeviceCode {
  std::string ptx;
  std::string tuned;  ///< For GPUs, as in abi/image.h. May be empty.
};

/// The newest architecture comes first.
using Image = std::vector<DeviceCode>;

/// The device code of one source that was compiled with -rdc.
struct Unit {
  std::string id;
  Image image;
};

/// For the runtime to load.
std::string executableImage(const Image& image);

/// For the device link to find.
std::string relocatableImage(const Unit& unit);

/// Tells a later link that these units need no device link any more.
std::string linkedUnitsNote(const Strings& ids);

/// These search an object or a static library. They throw UserError if a later release made it.
std::vector<Unit> unitsIn(std::string_view bytes, const std::string& fileName);
/// The portable code of all its images, or else of its units.
Image deviceCodeIn(std::string_view bytes, const std::string& fileName);
Strings linkedUnitsIn(std::string_view bytes, const std::string& fileName);

}  // namespace lockstep::compiler
