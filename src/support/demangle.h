#pragma once

#include <string>

namespace lockstep {

/// The C++ name that `symbol` stands for, or `symbol` itself if it is not a mangled name.
std::string demangled(const std::string& symbol);

}  // namespace lockstep
