#pragma once

#include "runtime/context.h"

namespace lockstep::runtime {

/// Performs a large copy between pageable and device memory, in its stream's order, and waits for
/// it. False, with nothing done, for any other copy and for one that the driver would refuse.
bool copyStaged(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, CUstream stream);

}  // namespace lockstep::runtime
