#pragma once

#include <cstdint>
#include <string>

#include "support/error.h"

namespace lockstep::ptx {

/// A place in PTX text, counted from 1.
struct Position {
  uint32_t line = 0;
  uint32_t column = 0;
};

/// PTX that is wrong, or that the CPU device cannot run.
class Error : public UserError {
 public:
  Error(Position where, const std::string& message)
      : UserError("PTX line " + std::to_string(where.line) + ", column " +
                  std::to_string(where.column) + ": " + message),
        position(where) {}

  Position position;
};

}  // namespace lockstep::ptx
