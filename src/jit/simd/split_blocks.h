#pragma once

#include "jit/simd/ir.h"

namespace lockstep::simd {

/// LLVM selects instructions for a block at a time, and that takes quadratic time in the block's
/// accesses. This cuts long blocks into short ones that fall through, so it must run last.
void splitLongBlocks(Function& function);

}  // namespace lockstep::simd
