#pragma once

#include <memory>

#include "jit/lower/hooks.h"
#include "tools/check/screen/plan.h"

namespace lockstep::check {

std::shared_ptr<lower::Hooks> createScreenHooks(const ptx::Module& module,
                                                const ptx::KernelLayout& layout, Way way);

}  // namespace lockstep::check
