#include "support/error.h"

#include <cstdio>

#include "support/language.h"

namespace lockstep {

InternalError::InternalError(std::string_view what, std::source_location where)
    : std::logic_error(ourFault(std::string(what) + " (" + where.function_name() + ")")) {}

std::string ourFault(std::string_view what) {
  return tr("internal error, which is Lockstep's fault and not your program's: {0}",
            what.substr(0, what.find('\n')));
}

void report(std::string_view message) {
  std::fprintf(stderr, "lockstep: %s\n", forTerminal(message).c_str());
}

}  // namespace lockstep
