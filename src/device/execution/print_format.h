// printf as a GPU does it, from a format and a buffer of arguments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace lockstep::device {

struct Printed {
  std::string text;
  int argumentCount = 0;  ///< What the device's printf returns.
};

/// Each argument lies at the next multiple of its size, which is 4 or 8. `locate` gives the host
/// address of a string. A conversion that a GPU does not know is printed as it stands.
Printed formatPrint(const char* format, const std::byte* arguments,
                    const std::function<const char*(uint64_t)>& locate);

}  // namespace lockstep::device
