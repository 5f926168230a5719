#pragma once

#include <llvm/ADT/DenseMap.h>

#include "jit/simd/ir.h"

namespace lockstep::simd {

/// The values that each block needs from earlier blocks, in a reproducible order. A block's own
/// phis are not among them.
using LiveValues = DenseMap<const BasicBlock*, SmallVector<Instruction*>>;

LiveValues findLiveValues(Function& function);

}  // namespace lockstep::simd
