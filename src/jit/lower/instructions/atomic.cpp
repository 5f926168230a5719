// Atomic updates and fences.
#include "jit/lower/instructions/floats.h"

namespace lockstep::lower {
namespace {

constexpr std::pair<Modifier, Update> kUpdates[] = {
    {Modifier::Exch, Update::Exchange}, {Modifier::Add, Update::Add},
    {Modifier::And, Update::And},       {Modifier::Or, Update::Or},
    {Modifier::Xor, Update::Xor},       {Modifier::Min, Update::Min},
    {Modifier::Max, Update::Max},       {Modifier::Inc, Update::Increment},
    {Modifier::Dec, Update::Decrement}};

Update updateOf(Emitter& e) {
  return std::ranges::find_if(kUpdates, [&](const auto& row) { return e.has(row.first); })->second;
}

/// No CPU has atomics on halves.
Expr updateHalves(Emitter& e, const Address& address, const Expr& value) {
  const Type element = ptx::elementOf(e.type());
  const auto combine = [&](const std::vector<Expr>& x) {
    const Expr a = decode(x[0], element), b = decode(x[1], element);
    return encode(e.has(Modifier::Add)   ? a + b
                  : e.has(Modifier::Min) ? min(a, b)
                                         : max(a, b),
                  element);
  };
  return e.update(address, e.type(),
                  [&](const Expr& old) { return forEachElement(e.type(), {old, value}, combine); });
}

std::vector<Expr> updateAll(Emitter& e, size_t first) {
  const Address address = e.address(first);
  if (e.has(Modifier::Cas)) return {e.compareAndSwap(address, e.source(2), e.source(3))};
  std::vector<Expr> values =
      e.readVector(e.operand(first + 1), e.type(), e.mnemonic().vectorLength);
  for (size_t i = 0; i < values.size(); ++i) {
    const Address at = address + i * ptx::bytesOf(e.type());
    values[i] = e.has(Modifier::Noftz) ? updateHalves(e, at, values[i])
                                       : e.update(at, updateOf(e), values[i]);
  }
  return values;
}

}  // namespace

void lowerAtomic(Emitter& e) {
  if (e.opcode() == Opcode::Membar || e.opcode() == Opcode::Fence) {
    e.tell(Event::Fence);
    return e.fence(e.mnemonic().order == ptx::Order::Sequential, e.mnemonic().leavesBlock());
  }
  const bool returnsOld = e.opcode() == Opcode::Atom;
  e.release();
  const std::vector<Expr> old = updateAll(e, returnsOld ? 1 : 0);
  e.acquire();
  if (returnsOld) e.writeVector(e.operand(0), old);
  if (e.has(Modifier::CountedBytes)) completeBytes(e);
}

}  // namespace lockstep::lower
