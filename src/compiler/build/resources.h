#pragma once

#include <string>

#include "ptx/module.h"

namespace lockstep::compiler {

/// What each kernel needs, in the words of `ptxas -v`.
std::string resourceUsage(const ptx::Module& module);

}  // namespace lockstep::compiler
