#include "support/error.h"

#include <cstdio>

#include "support/language.h"

namespace lockstep {

InternalError::InternalError(std::string_view what, std::source_location where)
    : std::logic_error(tr("internal error in {0}: {1}", where.function_name(), what)) {}

void report(std::string_view message) {
  std::fprintf(stderr, "lockstep: %s\n", forTerminal(message).c_str());
}

}  // namespace lockstep
