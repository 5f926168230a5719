// Like catalogue.h, this needs no C++ library, so it may go into users' programs.
#pragma once

#include <cstdlib>

namespace lockstep {

/// The variable's value, or null. An empty value counts as unset.
inline const char* environmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

}  // namespace lockstep
