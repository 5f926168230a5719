#pragma once

#include <string>
#include <vector>

#include "ptx/instructions.h"

namespace lockstep::test {

/// Mnemonics of `form` among which any `strength` of its words meet, if they can. Each inert word
/// then appears once more, in the first of them.
std::vector<std::string> mnemonicsOf(const ptx::Form& form, size_t strength);

}  // namespace lockstep::test
