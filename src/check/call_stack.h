// Where host code is. Taking a stack is cheap; finding its lines is left until a fault needs them.
#pragma once

#include <set>

#include "check/findings.h"

namespace lockstep::check {

using CallStack = std::vector<void*>;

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
