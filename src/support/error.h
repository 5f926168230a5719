#pragma once

#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

namespace lockstep {

/// Something wrong with what the user gave us. The text is shown as it stands.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A fault in Lockstep itself.
class InternalError : public std::logic_error {
 public:
  explicit InternalError(std::string_view what,
                         std::source_location where = std::source_location::current());
};

/// One line for the user, which says that the fault is ours and not the program's.
std::string ourFault(std::string_view what);

/// Writes "lockstep: MESSAGE" as one line on standard error.
void report(std::string_view message);

}  // namespace lockstep
