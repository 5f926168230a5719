// Loads, stores and copies, and the hints about them.
#include "jit/lower/emitter.h"
#include "support/language.h"

namespace lockstep::lower {
namespace {

Access accessOf(Emitter& e, size_t operand) {
  return {e.address(operand), e.type(), e.mnemonic().vectorLength, e.mnemonic().isVolatile(),
          e.has(Modifier::Nc) || e.opcode() == Opcode::Ldu};
}

/// Copies the first `bytes` bytes, and fills the rest of the target with zeros.
void copyPart(Emitter& e, const Access& from, const Access& to, const Expr& bytes) {
  e.store(to, std::vector<Expr>(to.count, e.word(0)));
  e.when(bytes != 0, [&] {
    const Slot next(e.word(0));
    e.repeat([&] {
      const Expr at = next.get();
      e.store({to.address + at, Type::B8}, e.load({from.address + at, Type::B8}));
      next.set(at + 1);
      return at + 1 < bytes;
    });
  });
}

/// A copy that ends at once is one of the orders that cp.async allows.
void copy(Emitter& e) {
  const int64_t size = e.operand(2).value;
  if (size != 4 && size != 8 && size != 16) e.reject(tr("can copy only 4, 8 or 16 bytes"));
  const auto words = static_cast<unsigned>(size / 4);
  const Access to{e.address(0, ptx::Space::Shared), Type::B32, words};
  const Access from{e.address(1, ptx::Space::Global), Type::B32, words};
  const auto copyAll = [&] { e.store(to, e.load(from)); };
  if (e.operandCount() == (e.has(Modifier::CacheHint) ? 4 : 3)) return copyAll();

  const Operand& limit = e.operand(3);
  const bool isPredicate = limit.kind == Operand::Kind::Register &&
                           e.function().registers[limit.index].type == Type::Pred;
  const Expr bytes =
      isPredicate ? select(e.read(limit, Type::Pred), 0, size) : e.read(limit, Type::U32);
  e.when(bytes >= size, copyAll);
  e.when(bytes < size, [&] { copyPart(e, from, to, bytes); });
}

}  // namespace

void lowerMemory(Emitter& e) {
  if (e.opcode() == Opcode::Cp) {
    copy(e);
    const Expr target = e.toGeneric(ptx::Space::Shared, e.address(0, ptx::Space::Shared).value);
    return e.tell(Event::CopyBegun, {target.asUnsigned()}, e.operand(2).value);
  }
  if (e.opcode() == Opcode::St) {
    const Access access = accessOf(e, 0);
    e.release();
    e.store(access, e.readVector(e.operand(1), access.type, access.count));
    if (e.has(Modifier::CountedBytes)) completeBytes(e);
    return;
  }
  e.writeVector(e.operand(0), e.load(accessOf(e, 1)));
  e.acquire();
}

void lowerHint(Emitter& e) {
  if (e.opcode() == Opcode::Createpolicy) e.setResult(e.constant(Type::B64, 0));
  if (e.opcode() == Opcode::Fence && e.has(Modifier::Async, Modifier::AsyncGeneric) &&
      !e.has(Modifier::Global))
    e.tell(Event::ProxyFence);
  if (e.opcode() == Opcode::Setmaxnreg) {
    const int64_t count = e.operand(0).value;
    if (count < 24 || count > 256 || count % 8 != 0)
      e.reject(tr("needs a multiple of 8 from 24 to 256"));
  }
  if (e.has(Modifier::CommitGroup, Modifier::WaitAll)) e.tell(Event::CopiesCommitted);
  if (e.has(Modifier::WaitAll)) e.tell(Event::CopiesAwaited);
  if (e.has(Modifier::WaitGroup)) e.tell(Event::CopiesAwaited, {}, e.operand(0).value);
}

}  // namespace lockstep::lower
