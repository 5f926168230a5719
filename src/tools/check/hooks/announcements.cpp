#include "tools/check/hooks/announcements.h"

#include "abi/checked_build.h"
#include "tools/check/analysis/roles.h"

namespace lockstep::check {

using lower::Emitter;
using lower::Expr;

Expr announce(Emitter& e, uint32_t site, lower::Event event, const std::vector<Expr>& operands,
              uint32_t number, const Expr& shuffled) {
  const auto call = [&](const char* name, const std::vector<uint32_t>& constants = {}) {
    return e.warpService(name, std::nullopt, constants, operands);
  };
  using enum lower::Event;
  switch (event) {
    case BarrierReached: return call("arriveAtBarrier", {site, number});
    case BarrierLeft: return call("leaveBarrier");
    case MayWait: {
      const bool waits = isBarrier(e.instruction()) && !e.has(ptx::Modifier::Arrive);
      return call(waits ? "arriveAtPartialBarrier" : "mayWait", {site});
    }
    case PartialBarrierLeft: return call("leavePartialBarrier", {site});
    case MeetingReached:
      return e.warpService("arriveInWarp", std::nullopt, {site}, {operands[0], shuffled});
    case MeetingLeft: return e.warpService("leaveInWarp", ptx::Type::U32, {site}, operands);
    case Fence: return call("fence", {e.mnemonic().leavesBlock()});
    case CopyBegun: return call("copyBegins", {site, number});
    case CopiesCommitted: return call("commitCopies");
    case CopiesAwaited: return call("awaitCopies", {number});
    case BarrierMade: return call("barrierMade");
    case Arrives: return call("arrives", {site});
    case HasWaited: return call("hasWaited");
    case BulkCopyBegun: return call("bulkCopyBegins", {site});
    case ProductBegun: return call("productBegins", {site, number});
    case GroupCommitted: return call("commitGroup", {e.opcode() == ptx::Opcode::Wgmma});
    case GroupsAwaited: return call("awaitGroups", {e.opcode() == ptx::Opcode::Wgmma, number});
    case ProxyFence: return call("fenceProxy");
    case TextureUsed: break;
  }
  return call("usesTexture", {site});
}

void announceMark(Emitter& e, const Sites& sites) {
  const uint32_t site = sites.numberOf(e.instruction());
  if (const auto array = sites[site].mark(abi::kLocalArrayMark)) {
    e.warpService("localArray", std::nullopt, {array->bytes}, {e.source(1)});
  } else if (const auto aligned = sites[site].mark(abi::kAlignedMark)) {
    const Expr address = e.source(1);
    e.when((address & (aligned->bytes - 1)) != 0,
           [&] { e.warpService("misaligned", std::nullopt, {site, aligned->bytes}, {address}); });
  } else if (const auto bound = sites[site].mark(abi::kIndexMark)) {
    const Expr index = e.source(1).asUnsigned();
    e.when(index >= bound->bytes,
           [&] { e.warpService("badIndex", std::nullopt, {site}, {index}); });
  } else if (sites[site].mark(abi::kOverflowMark)) {
    e.when(e.source(1) != 0, [&] { e.warpService("overflows", std::nullopt, {site}, {}); });
  } else if (sites[site].mark(abi::kDivisorMark)) {
    e.when(e.source(1) == 0, [&] { e.warpService("dividesByZero", std::nullopt, {site}, {}); });
  }
}

}  // namespace lockstep::check
