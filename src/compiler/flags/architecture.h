// A program holds PTX for each architecture that it is built for. A device runs the newest it can.
#pragma once

#include <array>
#include <string>

#include "support/text.h"

namespace lockstep::compiler {

/// In rising order. The last is the one that the CPU device reports.
constexpr std::array kArchitectures = {75, 80, 86, 87, 89, 90};

struct Architectures {
  Strings numbers;      ///< Such as "90a" and "80". The newest comes first.
  std::string warning;  ///< Why nvcc 13 would reject the request; empty if it would not.
};

/// Those older than kArchitectures are raised. Newer ones are left out, as the CPU device would
/// pass over nvcc's code for them, or are lowered if there is no other. Throws UserError.
Architectures chooseArchitectures(const Strings& requested);

}  // namespace lockstep::compiler
