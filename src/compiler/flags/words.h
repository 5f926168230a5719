// How nvcc cuts text into arguments.
#pragma once

#include <string_view>

#include "support/text.h"

namespace lockstep::compiler {

/// Splits at white space, and obeys quotes and backslashes as a shell does.
Strings shellWords(std::string_view text);

/// Splits at commas, except those after a backslash or inside double quotes or brackets.
Strings listItems(std::string_view text);

/// The candidate that the fewest edits turn `word` into.
std::string nearest(std::string_view word, const Strings& candidates);

}  // namespace lockstep::compiler
