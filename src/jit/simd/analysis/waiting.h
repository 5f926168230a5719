// Finds loops that may spin until another thread acts. In lockstep such a loop would never end.
#pragma once

#include "jit/simd/analysis/flow.h"

namespace lockstep::simd {

/// Whether `instruction` is a volatile or atomic read.
bool isPoll(const Instruction& instruction);

struct WaitingLoop {
  const Loop* loop;
  const Instruction* poll;
};

/// The loops whose number of iterations depends on a poll inside them.
SmallVector<WaitingLoop> findWaitingLoops(const Flow& flow);

}  // namespace lockstep::simd
