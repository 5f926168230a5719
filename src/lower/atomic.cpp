// Atomic updates and fences.
#include "lower/floats.h"

namespace lockstep::lower {
namespace {

constexpr std::pair<std::string_view, Update> kUpdates[] = {
    {"exch", Update::Exchange}, {"add", Update::Add},       {"and", Update::And},
    {"or", Update::Or},         {"xor", Update::Xor},       {"min", Update::Min},
    {"max", Update::Max},       {"inc", Update::Increment}, {"dec", Update::Decrement}};

Update updateOf(Emitter& e) {
  return std::ranges::find_if(kUpdates, [&](const auto& row) { return e.has(row.first); })->second;
}

/// No CPU has atomics on halves.
Expr updateHalves(Emitter& e, const Address& address, const Expr& value) {
  const Type element = ptx::elementOf(e.type());
  const auto combine = [&](const std::vector<Expr>& x) {
    const Expr a = decode(x[0], element), b = decode(x[1], element);
    return encode(e.has("add") ? a + b : e.has("min") ? min(a, b) : max(a, b), element);
  };
  return e.update(address, e.type(),
                  [&](const Expr& old) { return forEachElement(e.type(), {old, value}, combine); });
}

std::vector<Expr> updateAll(Emitter& e, size_t first) {
  const Address address = e.address(first);
  if (e.has("cas")) return {e.compareAndSwap(address, e.source(2), e.source(3))};
  std::vector<Expr> values =
      e.readVector(e.operand(first + 1), e.type(), e.mnemonic().vectorLength);
  for (size_t i = 0; i < values.size(); ++i) {
    const Address at = address + i * ptx::bytesOf(e.type());
    values[i] =
        e.has("noftz") ? updateHalves(e, at, values[i]) : e.update(at, updateOf(e), values[i]);
  }
  return values;
}

}  // namespace

void lowerAtomic(Emitter& e) {
  const bool beyondBlock = !e.has("cta");
  if (e.opcode() == Opcode::Membar || e.opcode() == Opcode::Fence) {
    return e.fence(e.opcode() == Opcode::Membar || e.has("sc"), beyondBlock);
  }
  const bool returnsOld = e.opcode() == Opcode::Atom;
  if (e.has("release") || e.has("acq_rel")) e.fence(false, beyondBlock);
  const std::vector<Expr> old = updateAll(e, returnsOld ? 1 : 0);
  if (e.has("acquire") || e.has("acq_rel")) e.fence(false, beyondBlock);
  if (returnsOld) e.writeVector(e.operand(0), old);
}

}  // namespace lockstep::lower
