// lockstep-clang is clang with nvcc's dialect. It takes clang's arguments for one compilation,
// and these of its own.
#pragma once

#include <string_view>

namespace lockstep::compiler {

/// The file in which to stamp all that the compilation looked at.
constexpr std::string_view kStampsFlag = "--lockstep-stamps=";
constexpr std::string_view kEncodingFlag = "--lockstep-encoding=";

/// On standard error, this comes before each message with its notes.
constexpr char kMessageSeparator = '\x1e';

}  // namespace lockstep::compiler
