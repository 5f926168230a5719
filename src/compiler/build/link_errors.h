#pragma once

#include <string>
#include <string_view>

#include "support/text.h"

namespace lockstep::compiler {

/// What to change, if the `messages` of the link `command` show a known mistake. Else empty.
std::string explainLinkErrors(std::string_view messages, const Strings& command);

}  // namespace lockstep::compiler
