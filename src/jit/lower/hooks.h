// How a tool adds its own code to a kernel. A plain run has no hooks.
#pragma once

#include "jit/lower/emitter.h"

namespace lockstep::lower {

/// Each function may emit thread IR through `e`, which also tells the instruction at hand. Events
/// reach the host by Emitter::warpService.
class Hooks {
 public:
  enum class Direction { Load, Store, Update };

  virtual ~Hooks() = default;

  /// Whether the tool tells the space of each generic address, or else ends the thread before its
  /// use.
  virtual bool knowsSpaces() const { return false; }
  /// Of the address in the instruction at hand.
  virtual ptx::Space spaceOf(Emitter&) const { return ptx::Space::Generic; }

  /// Before a function's first instruction.
  virtual void enter(Emitter&) {}

  /// For all threads that come to an instruction, whatever its guard says.
  virtual void reach(Emitter&) {}

  /// Around an instruction, for the threads that its guard lets through. Must call `lower` once.
  virtual void execute(Emitter&, const std::function<void()>& lower) { lower(); }

  /// Before each access to memory, of which an instruction may make several. `values` are those
  /// that a Store writes. The parameters of calls are not memory.
  virtual void access(Emitter&, Direction, const Access&, const std::vector<Expr>& /*values*/) {}

  /// events.h says what the operands and the number are.
  virtual void event(Emitter&, Event, const std::vector<Expr>& /*operands*/, uint32_t /*number*/) {}
};

}  // namespace lockstep::lower
