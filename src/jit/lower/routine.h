// An instruction that takes hundreds of operations is lowered once for each kernel, as a routine.
// See thread_ir.h.
#pragma once

#include "jit/lower/emitter.h"

namespace lockstep::lower {

/// It may compute and use Peek, but must not read the instruction's operands.
using RoutineBody = std::function<std::vector<Expr>(const std::vector<Expr>& inputs)>;

/// Calls the routine of the mnemonic at hand, which `body` defines on first use. It gives `count`
/// words of type `word`. The whole warp must just have met.
std::vector<Expr> callRoutine(Emitter& e, const std::vector<Expr>& inputs, Type word, size_t count,
                              const RoutineBody& body);

}  // namespace lockstep::lower
