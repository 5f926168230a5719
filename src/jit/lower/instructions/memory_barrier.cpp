// mbarrier: a barrier that lives in a 64-bit word of shared memory.
//
// PTX leaves the word's layout open. Ours counts the arrivals still missing in the low bits, holds
// the count for the next phase from bit 32 on, and has the phase's parity on top.
#include "jit/lower/emitter.h"

namespace lockstep::lower {
namespace {

constexpr unsigned kCountBits = 20, kExpectedShift = 32, kPhaseShift = 63;

Expr missingOf(const Expr& state) { return state.field(0, kCountBits).to(64); }

/// Returns the state before the arrival.
Expr arrive(Emitter& e, const Address& barrier, const Expr& count) {
  e.fence(false, false);
  return e.update(barrier, Type::B64, [&](const Expr& before) {
    const Expr dropped = e.has(Modifier::ArriveDrop) ? count << kExpectedShift : count.like(0);
    const Expr state = before - count - dropped;
    const Expr expected = state.field(kExpectedShift, kCountBits).to(64);
    return select(missingOf(state) == 0, (state ^ uint64_t{1} << kPhaseShift) | expected, state);
  });
}

Expr hasCompleted(Emitter& e) {
  const Expr phase = e.source(2).field(e.has(Modifier::Parity) ? 0 : kPhaseShift, 1);
  const Expr state = e.load({.address = e.address(1), .type = Type::B64, .isVolatile = true})[0];
  e.fence(false, false);
  return state.field(kPhaseShift, 1) != phase;
}

}  // namespace

void lowerMemoryBarrier(Emitter& e) {
  const Expr one = e.constant(Type::U64, 1);
  e.tell(Event::MayWait);
  if (e.opcode() == Opcode::Cp) {
    // The copies have ended. Without .noinc, the count would rise by one and fall again.
    if (e.has(Modifier::Noinc)) arrive(e, e.address(0), one);
    e.tell(Event::CopiesCommitted);
    e.tell(Event::CopiesAwaited);
  } else if (e.has(Modifier::Init, Modifier::Inval)) {
    const Expr count = e.has(Modifier::Init) ? e.source(1).to(64) : one.like(0);
    e.store({.address = e.address(0), .type = Type::B64, .isVolatile = true},
            {count | count << kExpectedShift});
  } else if (e.has(Modifier::PendingCount)) {
    e.setResult(missingOf(e.source(1)));
  } else if (e.has(Modifier::Arrive, Modifier::ArriveDrop)) {
    e.setResult(arrive(e, e.address(1), e.operandCount() == 3 ? e.source(2).to(64) : one));
  } else {
    e.setResult(hasCompleted(e));
    e.tell(Event::PartialBarrierLeft);
  }
}

}  // namespace lockstep::lower
