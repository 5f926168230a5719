// Finds what a module asks for that the CPU device lacks.
#pragma once

#include <string>
#include <vector>

#include "ptx/module.h"

namespace lockstep::ptx {

struct Unsupported {
  std::string message;  ///< "the CPU device does not support the instruction 'wgmma.fence...'"
  Position position;
  std::string file;  ///< The source of the PTX; empty if it has no line information.
  uint32_t line = 0;
};

/// The first use of each unsupported instruction, special register and directive.
std::vector<Unsupported> findUnsupported(const Module& module, const Function& function);
std::vector<Unsupported> findUnsupported(const Module& module);

/// The first use of each instruction that the module's own target lacks. A GPU refuses such code.
std::vector<Unsupported> findTooNew(const Module& module);

}  // namespace lockstep::ptx
