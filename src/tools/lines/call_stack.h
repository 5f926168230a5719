// Where host code is. Taking a stack is cheap; finding its lines is left until a report needs them.
#pragma once

#include <string>
#include <vector>

namespace lockstep::lines {

/// Return addresses, the innermost first.
using CallStack = std::vector<void*>;

struct Frame {
  std::string file;
  unsigned line = 0, column = 0;
};

CallStack currentCallStack(int mostFrames);
/// Whether the code is in one of the toolkit's own libraries.
bool isOurs(const void* instruction);

enum class Search { Executable, LibrariesToo };
/// The user's lines of one call: more than one if it was inlined, and none without line tables.
std::vector<Frame> framesBefore(const void* returnAddress, Search search);

}  // namespace lockstep::lines
