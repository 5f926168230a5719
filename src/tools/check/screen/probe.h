// What the parts of the screen's code share: one thread's doubt, and the access at hand.
#pragma once

#include "jit/lower/hooks.h"
#include "jit/lower/thread_ir.h"
#include "tools/check/screen/plan.h"

namespace lockstep::check {

using Direction = lower::Hooks::Direction;

class Probe {
 public:
  Probe(lower::Emitter& emitter, const ScreenPlan& screenPlan)
      : e(emitter), plan(screenPlan), threads(e.program().variant.block.volume()) {}

  /// The thread goes on, and tells when it ends.
  void doubt(const lower::Expr& condition) const { doubt_.set(doubt_.get() | condition); }
  /// For what would do harm. It ends the launch.
  void stop(const lower::Expr& condition) const {
    e.when(condition, [&] { e.fault(abi::Fault::Trap); });
  }
  void mark(uint32_t bits) const { marks_.set(marks_.get() | bits); }
  lower::Expr marks() const { return marks_.get() | select(doubt_.get(), e.word(kDoubt), 0); }

  /// The checker's own accesses, which no hook sees.
  lower::Expr load(const lower::Address& address, uint32_t bytes = 4) const {
    return e.loadUnobserved({address, typeOf(bytes)})[0];
  }
  void store(const lower::Address& address, const lower::Expr& value) const {
    e.storeUnobserved({address, typeOf(value.bits() / 8)}, {value});
  }
  /// LLVM knows of one thread only, and must not assume that a stamp is still the one it has
  /// stored.
  void letOthersIn() const { e.fence(false, false); }

  lower::Expr fromTable(size_t offset, uint32_t bytes = 4) const {
    return load({ptx::Space::Param, e.word(plan.tableOffset + offset)}, bytes);
  }
  lower::Expr thread() const { return e.marker(lower::Marker::LinearThread); }

  lower::Emitter& e;
  const ScreenPlan& plan;
  const uint32_t threads;

 private:
  static ptx::Type typeOf(uint32_t bytes) {
    return *ptx::typeNamed("u" + std::to_string(8 * bytes));
  }

  lower::Slot doubt_{e.word(0) != 0}, marks_{e.word(0)};
};

struct ProbedAccess {
  const ScreenPlan::Array& array;
  Direction direction;
  lower::Expr offset;  ///< Within the array.
  uint32_t bytes;
};

}  // namespace lockstep::check
