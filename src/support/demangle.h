#pragma once

#include <string>
#include <string_view>

namespace lockstep {

/// The C++ name that `symbol` stands for, or `symbol` itself if it is not a mangled name.
std::string demangled(const std::string& symbol);

/// "scale<float>" for `void scale<float>(float*)`.
std::string kernelName(const std::string& symbol);

/// `name`, or "scale<...>" if the templates of `symbol` make it too long to read.
std::string shortened(const std::string& symbol, const std::string& name);

/// With -rdc, clang appends a hash of the source file to a static kernel's or variable's symbol.
std::string_view withoutUnitSuffix(std::string_view symbol);

}  // namespace lockstep
