// mbarrier. Threads read its word themselves, and let the device change it, as bulk copies do too.
#include "abi/memory_barrier.h"
#include "jit/lower/emitter.h"

namespace lockstep::lower {
namespace {

using abi::MemoryBarrier;

/// Returns the state before.
Expr signal(Emitter& e, size_t operand, const Expr& arrivals, const Expr& bytes) {
  const Expr barrier = e.toGeneric(e.address(operand));
  e.tell(Event::Arrives, {barrier, bytes});
  return e.service("signalBarrier", Type::B64,
                   {barrier, arrivals, e.has(Modifier::ArriveDrop) ? arrivals : 0, bytes});
}

Expr arrive(Emitter& e) {
  if (e.has(Modifier::ExpectTx)) return signal(e, 1, 1, e.source(2));
  return signal(e, 1, e.operandCount() == 3 ? e.source(2) : 1, 0);
}

void initialise(Emitter& e) {
  const Address barrier = e.address(0);
  const Expr count = (e.has(Modifier::Init) ? e.source(1) : e.word(0)).to(64);
  e.tell(Event::BarrierMade, {e.toGeneric(barrier)});
  e.store({.address = barrier, .type = Type::B64, .isVolatile = true},
          {count | count << MemoryBarrier::kCountBits});
}

void test(Emitter& e) {
  const Address barrier = e.address(1);
  const Expr parity =
      e.source(2).field(e.has(Modifier::Parity) ? 0 : MemoryBarrier::kParityShift, 1);
  const auto hasEnded = [&] {
    const Expr state = e.load({.address = barrier, .type = Type::B64, .isVolatile = true})[0];
    return state.field(MemoryBarrier::kParityShift, 1) != parity;
  };
  e.when(~hasEnded(), [&] { e.service("awaitBarrier", std::nullopt, {e.toGeneric(barrier)}); });
  const Expr result = hasEnded();
  e.fence(false, false);
  e.when(result, [&] {
    e.tell(Event::PartialBarrierLeft);
    e.tell(Event::HasWaited, {e.toGeneric(barrier)});
  });
  e.setResult(result);
}

}  // namespace

void completeBytes(Emitter& e) {
  const uint32_t bytes = ptx::bytesOf(e.type()) * e.mnemonic().vectorLength;
  signal(e, e.operandCount() - 1, 0, -e.word(bytes));
}

void lowerMemoryBarrier(Emitter& e) {
  e.tell(Event::MayWait);
  if (e.opcode() == Opcode::Cp) {
    e.tell(Event::CopiesCommitted);
    e.tell(Event::CopiesAwaited);
    // The copies have ended. Without .noinc, the count would rise by one and fall again.
    signal(e, 0, e.has(Modifier::Noinc) ? 1 : 0, 0);
  } else if (e.has(Modifier::Init, Modifier::Inval)) {
    initialise(e);
  } else if (e.has(Modifier::PendingCount)) {
    e.setResult(e.source(1).field(0, MemoryBarrier::kCountBits));
  } else if (e.has(Modifier::Arrive, Modifier::ArriveDrop)) {
    e.setResult(arrive(e));
  } else if (e.has(Modifier::ExpectTx, Modifier::CompleteTx)) {
    signal(e, 0, 0, e.has(Modifier::ExpectTx) ? e.source(1) : -e.source(1));
  } else {
    test(e);
  }
}

}  // namespace lockstep::lower
