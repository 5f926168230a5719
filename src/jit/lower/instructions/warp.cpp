// Instructions in which the lanes of a warp, or the threads of a block, meet.
#include "jit/lower/emitter.h"
#include "jit/lower/thread_ir.h"

namespace lockstep::lower {
namespace {

/// The last operand. The forms from before Volta have none, and take the lanes that are there.
Expr membersOf(Emitter& e) {
  return e.has(Modifier::Sync) ? e.source(e.operandCount() - 1) : e.marker(Marker::ActiveLanes);
}

void shuffle(Emitter& e) {
  const Expr lane = e.lane(), distance = e.source(2) & 31, control = e.source(3);
  const Expr segment = control >> 8 & 31, first = lane & segment;
  const Expr bound = (first | (control & 31 & ~segment)).asSigned();
  const Expr from = e.has(Modifier::Up)     ? lane - distance
                    : e.has(Modifier::Down) ? lane + distance
                    : e.has(Modifier::Bfly) ? lane ^ distance
                                            : first | (distance & ~segment);
  const Expr isInside = e.has(Modifier::Up) ? bound <= from : bound >= from;
  e.setResult(e.marker(Marker::Shuffle, {membersOf(e), e.source(1), select(isInside, from, lane)}),
              isInside);
}

Expr vote(Emitter& e) {
  const Expr members = membersOf(e), mine = e.source(1);
  const auto ballot = [&](const Expr& vote) { return e.marker(Marker::Ballot, {members, vote}); };
  if (e.has(Modifier::Ballot)) return ballot(mine);
  if (e.has(Modifier::Any)) return ballot(mine) != 0;
  const Expr all = ballot(~mine) == 0;
  return e.has(Modifier::All) ? all : all | (ballot(mine) == 0);
}

Expr presentMembers(Emitter& e) {
  return e.marker(Marker::Ballot, {membersOf(e), e.constant(Type::Pred, 1)});
}

void match(Emitter& e) {
  const Expr members = membersOf(e), value = e.source(1);
  Expr peers = e.marker(Marker::Match, {members, value.field(0, 32)});
  if (value.bits() == 64) peers = peers & e.marker(Marker::Match, {members, value.field(32, 32)});
  if (e.has(Modifier::Any)) return e.setResult(peers);
  const Expr allAgree = peers == presentMembers(e);
  e.setResult(select(allAgree, peers, 0), allAgree);
}

Reduction reductionOf(Emitter& e) {
  const bool isSigned = ptx::isSigned(e.type());
  if (e.has(Modifier::Min)) return isSigned ? Reduction::MinSigned : Reduction::MinUnsigned;
  if (e.has(Modifier::Max)) return isSigned ? Reduction::MaxSigned : Reduction::MaxUnsigned;
  if (e.has(Modifier::Add)) return Reduction::Add;
  return e.has(Modifier::And)  ? Reduction::And
         : e.has(Modifier::Or) ? Reduction::Or
                               : Reduction::Xor;
}

Expr barrierOf(Emitter& e) {
  if (e.has(Modifier::Cluster)) return e.word(abi::kClusterBarrier);
  return e.source(e.has(Modifier::Red) ? 1 : 0) & (abi::kNamedBarriers - 1);
}

void passBarrier(Emitter& e) {
  if (!e.has(Modifier::Red)) {
    e.marker(e.has(Modifier::Arrive) ? Marker::BarrierArrive : Marker::Barrier,
             {barrierOf(e), e.operandCount() == 2 ? e.source(1) : 0});
    return;
  }
  const Expr threads = e.operandCount() == 4 ? e.read(e.operand(2), Type::U32) : 0;
  const Expr vote = e.read(e.operand(e.operandCount() - 1), Type::Pred);
  const Expr count =
      e.marker(Marker::BarrierCount, {barrierOf(e), threads, e.has(Modifier::And) ? ~vote : vote});
  e.setResult(e.has(Modifier::Popc) ? count : e.has(Modifier::And) ? count == 0 : count != 0);
}

}  // namespace

void lowerWarp(Emitter& e) {
  switch (e.opcode()) {
    case Opcode::Activemask: return e.setResult(e.marker(Marker::ActiveLanes));
    case Opcode::Shfl: return shuffle(e);
    case Opcode::Vote: return e.setResult(vote(e));
    case Opcode::Match: return match(e);
    case Opcode::Redux:
      return e.setResult(e.marker(
          Marker::Reduce, {membersOf(e), e.source(1), static_cast<uint32_t>(reductionOf(e))}));
    case Opcode::Elect: {
      const Expr leader = trailingZeros(presentMembers(e));
      return e.setResult(leader, leader == e.lane());
    }
    default: e.marker(Marker::WarpSync, {membersOf(e)});
  }
}

void lowerBarrier(Emitter& e) {
  const bool waits = !e.has(Modifier::Arrive);
  const bool isWhole = waits && e.operandCount() == (e.has(Modifier::Red) ? 3 : 1);
  e.tell(isWhole ? Event::BarrierReached : Event::MayWait, {},
         e.opcode() == Opcode::Bar || e.has(Modifier::Aligned));
  if (!isWhole && (!waits || !e.has(Modifier::Cluster)))
    e.tell(Event::Arrives, {barrierOf(e).to(64), e.word(0)});
  passBarrier(e);
  if (!waits) return;
  e.tell(isWhole ? Event::BarrierLeft : Event::PartialBarrierLeft);
  if (!isWhole) e.tell(Event::HasWaited, {barrierOf(e).to(64)});
}

}  // namespace lockstep::lower
