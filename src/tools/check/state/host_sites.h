// The places in host code that findings name.
#pragma once

#include <set>

#include "tools/check/report/findings.h"
#include "tools/lines/call_stack.h"

namespace lockstep::check {

using lines::CallStack;

class CallStacks {
 public:
  /// Equal stacks have the same address.
  const CallStack* here();
  /// From a signal handler.
  const CallStack* interrupted();

 private:
  std::set<CallStack> known_;
};

/// The user's lines in `stack`, which may be null.
Trail trailOf(const CallStack* stack);

}  // namespace lockstep::check
