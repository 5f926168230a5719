#pragma once

#include <memory>

#include "ptx/analysis/layout.h"

namespace lockstep::lower {
class Hooks;
}

namespace lockstep::check {

/// The hooks that make a kernel call the functions of the files kernel_*.cpp.
std::shared_ptr<lower::Hooks> createHooks(const ptx::Module& module,
                                          const ptx::KernelLayout& layout);

}  // namespace lockstep::check
