// The faults of a GPU that the host's own protection of pages would miss.
#pragma once

#include "jit/simd/vector/chunk.h"

namespace lockstep::simd {

/// Makes the checks that passes over thread IR have asked for, in the lanes that are on.
void checkAccess(Chunk& chunk, const Access& access, Mask mask);

}  // namespace lockstep::simd
