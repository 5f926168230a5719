// Instructions in which the lanes of a warp, or the threads of a block, meet.
#include "lower/emitter.h"
#include "lower/thread_ir.h"

namespace lockstep::lower {
namespace {

/// The last operand. The forms from before Volta have none, and take the lanes that are there.
Expr membersOf(Emitter& e) {
  return e.has("sync") ? e.source(e.operandCount() - 1) : e.marker(Marker::ActiveLanes);
}

void shuffle(Emitter& e) {
  const Expr lane = e.lane(), distance = e.source(2) & 31, control = e.source(3);
  const Expr segment = control >> 8 & 31, first = lane & segment;
  const Expr bound = (first | (control & 31 & ~segment)).asSigned();
  const Expr from = e.has("up")     ? lane - distance
                    : e.has("down") ? lane + distance
                    : e.has("bfly") ? lane ^ distance
                                    : first | (distance & ~segment);
  const Expr isInside = e.has("up") ? bound <= from : bound >= from;
  e.setResult(e.marker(Marker::Shuffle, {membersOf(e), e.source(1), select(isInside, from, lane)}),
              isInside);
}

Expr vote(Emitter& e) {
  const Expr members = membersOf(e), mine = e.source(1);
  const auto ballot = [&](const Expr& vote) { return e.marker(Marker::Ballot, {members, vote}); };
  if (e.has("ballot")) return ballot(mine);
  if (e.has("any")) return ballot(mine) != 0;
  const Expr all = ballot(~mine) == 0;
  return e.has("all") ? all : all | (ballot(mine) == 0);
}

Expr presentMembers(Emitter& e) {
  return e.marker(Marker::Ballot, {membersOf(e), e.constant(Type::Pred, 1)});
}

void match(Emitter& e) {
  const Expr members = membersOf(e), value = e.source(1);
  Expr peers = e.marker(Marker::Match, {members, value.field(0, 32)});
  if (value.bits() == 64) peers = peers & e.marker(Marker::Match, {members, value.field(32, 32)});
  if (e.has("any")) return e.setResult(peers);
  const Expr allAgree = peers == presentMembers(e);
  e.setResult(select(allAgree, peers, 0), allAgree);
}

Reduction reductionOf(Emitter& e) {
  const bool isSigned = ptx::isSigned(e.type());
  if (e.has("min")) return isSigned ? Reduction::MinSigned : Reduction::MinUnsigned;
  if (e.has("max")) return isSigned ? Reduction::MaxSigned : Reduction::MaxUnsigned;
  if (e.has("add")) return Reduction::Add;
  return e.has("and") ? Reduction::And : e.has("or") ? Reduction::Or : Reduction::Xor;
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
  if (!e.has("red")) {
    e.marker(e.has("arrive") ? Marker::BarrierArrive : Marker::Barrier,
             {e.source(0) & 15, e.operandCount() == 2 ? e.source(1) : 0});
    return;
  }
  const Expr threads = e.operandCount() == 4 ? e.read(e.operand(2), Type::U32) : 0;
  const Expr vote = e.read(e.operand(e.operandCount() - 1), Type::Pred);
  const Expr count =
      e.marker(Marker::BarrierCount, {e.source(1) & 15, threads, e.has("and") ? ~vote : vote});
  e.setResult(e.has("popc") ? count : e.has("and") ? count == 0 : count != 0);
}

}  // namespace lockstep::lower
