// Where in the user's host code a driver call comes from.
#pragma once

#include <vector>

#include "profile/report.h"

namespace lockstep::profile {

/// Return addresses, the innermost first.
using CallStack = std::vector<void*>;

CallStack currentCallStack();

/// For each stack, its lines in the user's files. This starts binutils' addr2line once; without
/// that, or without line tables in the executable, the lists are empty.
std::vector<std::vector<Place>> findCallers(const std::vector<CallStack>& stacks);

}  // namespace lockstep::profile
