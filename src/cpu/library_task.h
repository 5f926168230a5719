#pragma once

#include "cpu/observer.h"

namespace lockstep::cpu {

/// Plans the call when its turn has come, and then runs its stages. An operand that a GPU could not
/// reach is the context's fault, as in a kernel. `watch` may be empty.
TaskPtr createLibraryTask(System& system, Context& context, abi::LibraryCall call,
                          Observer::WatchOperand watch);

}  // namespace lockstep::cpu
