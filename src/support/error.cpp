#include "support/error.h"

#include <cstdio>

namespace lockstep {

InternalError::InternalError(std::string_view what, std::source_location where)
    : std::logic_error("internal error in " + std::string(where.function_name()) + ": " +
                       std::string(what)) {}

void report(std::string_view message) {
  std::fprintf(stderr, "lockstep: %.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace lockstep
