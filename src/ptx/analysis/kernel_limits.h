// Reading PTX takes time in proportion to its length, but compiling it can take far longer.
#pragma once

#include "ptx/analysis/layout.h"

namespace lockstep::ptx {

/// In a kernel and all that it calls.
constexpr uint64_t kMaxInstructions = 500'000;
/// Of a chain of calls without recursion.
constexpr uint32_t kMaxCallDepth = 1000;
/// The labels whose branches pass over one place: one for each loop or `if` around it.
constexpr int64_t kMaxBranchDepth = 2000;

/// Throws ptx::Error, which names the limit.
void requireWithinLimits(const Module& module, const KernelLayout& layout);

}  // namespace lockstep::ptx
