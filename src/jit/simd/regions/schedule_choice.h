// Decides whether a kernel can have the vector schedule.
#pragma once

#include "jit/simd/analysis/flow.h"
#include "jit/simd/compilation.h"

namespace lockstep::simd {

bool isReducible(Function& kernel);

/// Why the kernel needs the general schedule, or nothing. The kernel must be reducible.
std::optional<std::string> obstacleToVectorSchedule(Function& kernel,
                                                    const Compilation& compilation);

/// The blocks from which a thread can still come to a barrier.
SmallPtrSet<BasicBlock*, 16> blocksBeforeBarriers(Function& kernel);

}  // namespace lockstep::simd
