#include "check/hooks/announcements.h"

#include "abi/checked_build.h"
#include "check/hooks/register_flow.h"

namespace lockstep::check {
namespace {

using lower::Emitter;
using lower::Expr;
using ptx::Opcode;
using ptx::Operand;
using ptx::Type;

bool isWholeBarrier(Emitter& e) {
  return e.mnemonic().form->kind == ptx::Kind::Barrier && !e.has("arrive") &&
         e.operandCount() == (e.has("red") ? 3 : 1);
}

void followAsyncCopies(Emitter& e, uint32_t site) {
  const ptx::Kind kind = e.mnemonic().form->kind;
  if (kind == ptx::Kind::Memory) {
    const Expr target = e.toGeneric(ptx::Space::Shared, e.address(0, ptx::Space::Shared).value);
    e.warpService("copyBegins", std::nullopt, {site, static_cast<uint32_t>(e.operand(2).value)},
                  {target.asUnsigned()});
    return;
  }
  // An mbarrier that follows the copies is taken to wait for them here.
  const bool isWait = e.has("wait_group");
  if (!isWait) e.warpService("commitCopies", std::nullopt, {}, {});
  if (e.has("commit_group")) return;
  e.warpService("awaitCopies", std::nullopt,
                {isWait ? static_cast<uint32_t>(e.operand(0).value) : 0}, {});
}

}  // namespace

void announceBefore(Emitter& e, const Sites& sites) {
  const uint32_t site = sites.numberOf(e.instruction());
  const ptx::Kind kind = e.mnemonic().form->kind;
  if (isWholeBarrier(e)) {
    e.warpService("arriveAtBarrier", std::nullopt,
                  {site, e.opcode() == Opcode::Bar || e.has("aligned")}, {});
  } else if (kind == ptx::Kind::Barrier || kind == ptx::Kind::MemoryBarrier ||
             e.opcode() == Opcode::Call) {
    e.warpService("mayWait", std::nullopt, {site}, {});
  } else if (e.opcode() == Opcode::Membar || e.opcode() == Opcode::Fence || e.has("release") ||
             e.has("acq_rel")) {
    e.warpService("fence", std::nullopt, {!e.has("cta")}, {});
  } else if (const auto array = sites[site].mark(abi::kLocalArrayMark)) {
    e.warpService("localArray", std::nullopt, {array->bytes}, {e.source(1)});
  } else if (const auto aligned = sites[site].mark(abi::kAlignedMark)) {
    const Expr address = e.source(1);
    e.when((address & (aligned->bytes - 1)) != 0,
           [&] { e.warpService("misaligned", std::nullopt, {site, aligned->bytes}, {address}); });
  } else if (const auto bound = sites[site].mark(abi::kIndexMark)) {
    const Expr index = e.source(1).asUnsigned();
    e.when(index >= bound->bytes,
           [&] { e.warpService("badIndex", std::nullopt, {site}, {index}); });
  } else if (kind == ptx::Kind::Texture) {
    const Operand& handle = e.operand(hasResult(e.instruction()) ? 1 : 0).elements.at(0);
    if (isRegister(handle))
      e.warpService("usesTexture", std::nullopt, {site}, {e.read(handle, Type::U64)});
  }
}

void announceAfter(Emitter& e, const Sites& sites) {
  if (e.opcode() == Opcode::Cp) followAsyncCopies(e, sites.numberOf(e.instruction()));
  const ptx::Kind kind = e.mnemonic().form->kind;
  if (isWholeBarrier(e)) {
    e.warpService("leaveBarrier", std::nullopt, {}, {});
  } else if ((kind == ptx::Kind::Barrier && !e.has("arrive")) || e.has("test_wait") ||
             e.has("try_wait")) {
    e.warpService("leavePartialBarrier", std::nullopt, {}, {});
  }
}

}  // namespace lockstep::check
