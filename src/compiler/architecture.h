// A program holds the PTX of one architecture, which that GPU and every later one can run.
#pragma once

#include <array>
#include <string>

#include "support/text.h"

namespace lockstep::compiler {

/// In rising order. The last is the one that the CPU device reports.
constexpr std::array kArchitectures = {75, 80, 86, 87, 89, 90};

struct Architecture {
  std::string number;   ///< "80", or "90a".
  std::string warning;  ///< Why nvcc 13 would reject the request; empty if it would not.
};

/// The code that nvcc's executable would run on the CPU device: the newest of those requested
/// that it can run. Others are raised or lowered into kArchitectures. Throws UserError.
Architecture chooseArchitecture(const Strings& requested);

}  // namespace lockstep::compiler
