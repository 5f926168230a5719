// Races and unwritten data in shared memory. Beside each element lie the stamp of its last store,
// or 0, and that of the loads since. A stamp says when and who:
//
//     barriers passed, from 1 | the warp's meetings since the last | thread
#pragma once

#include "tools/check/screen/probe.h"

namespace lockstep::check {

class SharedStamps {
 public:
  explicit SharedStamps(const Probe& probe) : probe_(probe) {}

  void passBarrier() const;
  void meet() const;
  void access(const ProbedAccess& access, Root root, bool isQuiet) const;

  /// Where the static arrays' stamps begin. The threads' outcomes follow them.
  lower::Expr scratch() const;
  lower::Expr bytesOf(const ScreenPlan::Array& array, Root root) const;

 private:
  lower::Expr own() const { return now_.get() | probe_.thread(); }
  lower::Expr isOrdered(const lower::Expr& stamp) const;
  void load(const lower::Address& write, const lower::Address& read) const;

  const Probe& probe_;
  lower::Slot now_{probe_.e.word(1 << 16)};
};

}  // namespace lockstep::check
