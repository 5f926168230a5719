// The vectoriser knows only ThreadIndex. These express everything else in it.
#pragma once

#include "abi/kernel.h"
#include "jit/simd/ir.h"

namespace lockstep::simd {

/// Computes LinearThread from the three indices.
void numberThreadsInTiles(Function& function, abi::Dim3 block);

/// Rewrites the function for a block with all its threads in x, as warps see them.
void numberThreadsInOneDimension(Function& function, abi::Dim3 block);

}  // namespace lockstep::simd
