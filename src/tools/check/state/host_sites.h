// The places in host code that findings name.
#pragma once

#include <set>

#include <map>
#include <thread>
#include "tools/check/report/findings.h"
#include "tools/lines/call_stack.h"

namespace lockstep::check {

struct CallStack {
  lines::CallStack native;
  std::vector<std::pair<std::string, unsigned>> script;  ///< Files and lines.

  friend auto operator<=>(const CallStack&, const CallStack&) = default;
};

class CallStacks {
 public:
  /// Equal stacks have the same address.
  const CallStack* here();
  /// From a signal handler.
  const CallStack* interrupted();

  // Of this thread's calls from now on.
  void addScriptLine(std::pair<std::string, unsigned> line) {
    scriptLines_[std::this_thread::get_id()].push_back(std::move(line));
  }
  void forgetScriptLines() { scriptLines_.erase(std::this_thread::get_id()); }

 private:
  std::map<std::thread::id, decltype(CallStack::script)> scriptLines_;
  std::set<CallStack> known_;
};

/// The user's lines in `stack`, which may be null.
Trail trailOf(const CallStack* stack);

}  // namespace lockstep::check
