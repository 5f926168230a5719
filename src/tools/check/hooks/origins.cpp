#include "tools/check/hooks/origins.h"

#include "abi/checked_build.h"

namespace lockstep::check {
namespace {

using lower::Emitter;
using lower::Expr;
using ptx::Instruction;
using ptx::Opcode;
using ptx::Operand;

bool movesPointer(const Instruction& instruction) {
  using enum Opcode;
  return isOneOf(instruction, {Mov, Cvta, Cvt, Selp, Add, Sub, Mad}) &&
         isRegister(instruction.operands[0]);
}

bool namesSharedVariable(const Instruction& instruction) {
  return std::ranges::count(instruction.operands, Operand::Kind::Shared, &Operand::kind) != 0;
}

Registers pointersIntoArrays(const ptx::Function& function) {
  const auto namesArray = [&](const Instruction& instruction) {
    return Site{&function, &instruction}.mark(abi::kLocalArrayMark) ||
           (movesPointer(instruction) && namesSharedVariable(instruction));
  };
  return reachable(function, resultsOf(function, namesArray), Flow::Forward, movesPointer);
}

Expr tagged(uint32_t tag, const Expr& address) {
  return address.asUnsigned().to(32).to(64) | uint64_t{tag} << 32;
}

}  // namespace

Origins::Origins(Emitter& e, const Sites& sites)
    : sites_(sites), origins_(e.constant(ptx::Type::U64, 0), pointersIntoArrays(e.function())) {}

Expr Origins::of(Emitter& e, const Operand& operand) const {
  if (operand.kind != Operand::Kind::Shared) return origins_.of(operand);
  const Expr offset = e.word(e.program().layout.sharedOffsets.at(operand.index));
  return tagged(kSharedOrigin + operand.index, e.toGeneric(ptx::Space::Shared, offset));
}

std::vector<Expr> Origins::ofResults(Emitter& e) const {
  if (!movesPointer(e.instruction()) || !origins_.has(e.operand(0))) return {};
  const uint32_t site = sites_.numberOf(e.instruction());
  if (sites_[site].mark(abi::kLocalArrayMark)) return {tagged(kLocalOrigin + site, e.source(1))};
  const Expr first = of(e, e.operand(1));
  switch (e.opcode()) {
    case Opcode::Selp: return {select(e.source(3), first, of(e, e.operand(2)))};
    case Opcode::Add: return {select(first != 0, first, of(e, e.operand(2)))};
    case Opcode::Sub: return {select(of(e, e.operand(2)) != 0, 0, first)};
    case Opcode::Mad: return {of(e, e.operand(3))};
    default: return {first};
  }
}

std::optional<Expr> Origins::ofAddress(Emitter& e, bool isLoad) const {
  // A copy has two addresses, and writes the first.
  const Operand* chosen = nullptr;
  for (const Operand& operand : e.instruction().operands) {
    if (operand.kind == Operand::Kind::Address && (chosen == nullptr || isLoad)) chosen = &operand;
  }
  if (chosen == nullptr) return std::nullopt;
  const Operand& base = chosen->elements[0];
  if (!origins_.has(base) && base.kind != Operand::Kind::Shared) return std::nullopt;
  return of(e, base);
}

}  // namespace lockstep::check
