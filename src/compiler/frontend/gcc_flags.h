// Host flags are written for gcc, which knows hundreds that clang does not.
#pragma once

#include <vector>

namespace lockstep::compiler {

/// Leaves out the flags that only g++ knows. Those that g++ rejects too stay, for clang to refuse.
/// Throws UserError for one without which the program would compute something else.
void dropGccFlags(std::vector<const char*>& arguments);

}  // namespace lockstep::compiler
