#pragma once

#include <string>

#include "ptx/module.h"

namespace lockstep::ptx {

/// PTX text that parses to the same module.
std::string print(const Module& module);

/// One of its functions or variables.
std::string print(const Module& module, const Declaration& declaration);

}  // namespace lockstep::ptx
