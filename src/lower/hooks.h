// How an observer adds its own code to a kernel. A plain run has no hooks.
#pragma once

#include "lower/emitter.h"

namespace lockstep::lower {

/// Each function may emit thread IR through `e`, which also tells the instruction at hand. Events
/// reach the host by Emitter::warpService.
class Hooks {
 public:
  enum class Direction { Load, Store, Update };

  virtual ~Hooks() = default;

  /// Before a function's first instruction.
  virtual void enter(Emitter&) {}

  /// For all threads that come to an instruction, whatever its guard says.
  virtual void reach(Emitter&) {}

  /// Around an instruction, for the threads that its guard lets through. Must call `lower` once.
  virtual void execute(Emitter&, const std::function<void()>& lower) { lower(); }

  /// Before each access to memory, of which an instruction may make several. `values` are those
  /// that a Store writes. The parameters of calls are not memory.
  virtual void access(Emitter&, Direction, const Access&, const std::vector<Expr>& /*values*/) {}

  /// Around each operation for which the `members` of a warp wait for each other. A shuffle also
  /// has the lane that it reads.
  virtual void arrive(Emitter&, const Expr& /*members*/) {}
  virtual void leave(Emitter&, const Expr& /*members*/, const std::optional<Expr>& /*source*/) {}
};

}  // namespace lockstep::lower
