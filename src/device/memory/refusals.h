// Why a copy, a fill or a free was refused. The result says only "invalid value", and a program
// that ignores it goes on with stale data.
#pragma once

#include <set>

#include "device/memory/memory.h"

namespace lockstep::device {

/// A refusal throws Failure, and explains each cause only once. `side` is marked with N_, and
/// begins a sentence: "the source of a copy".
class Refusals {
 public:
  explicit Refusals(Memory& memory) : memory_(memory) {}

  /// For a range that no one allocation holds or allows.
  [[noreturn]] void refuseAccess(const char* side, Range range);
  /// The allocation that begins at `address`, if the program may free it as one of these kinds.
  Allocation& freeable(uint64_t address, std::initializer_list<Allocation::Kind> kinds);

 private:
  [[noreturn]] void refuseFree(uint64_t address);
  template <class... Arguments>
  [[noreturn]] void refuse(const char* message, const Arguments&... arguments);

  Memory& memory_;
  std::set<const char*> explained_;
};

}  // namespace lockstep::device
