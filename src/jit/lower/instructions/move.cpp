// Moves, special registers, and addresses: their conversion, their space and the stack.
#include "jit/lower/emitter.h"
#include "jit/lower/thread_ir.h"
#include "ptx/special_registers.h"

namespace lockstep::lower {
namespace {

constexpr uint32_t kWarpsPerProcessor = 64;

/// With a vector on one side only, mov packs or unpacks.
void move(Emitter& e) {
  const Operand &to = e.operand(0), &from = e.operand(1);
  if (const unsigned length = e.mnemonic().vectorLength; length > 1) {
    return e.writeVector(to, e.readVector(from, e.type(), length));
  }
  const unsigned bits = ptx::bitsOf(e.type());
  const size_t joined = from.elements.size(), split = to.elements.size();
  const Expr value =
      joined == 0
          ? e.source(1)
          : pack(e.readVector(from, *ptx::typeNamed("b" + std::to_string(bits / joined)), joined));
  if (split == 0) return e.setResult(value);
  for (size_t i = 0; i < split; ++i) {
    e.write(to.elements[i], value.field(i * bits / split, bits / split));
  }
}

Expr isInSpace(Emitter& e, const Expr& address, ptx::Space space) {
  const auto isBelow = [&](const Expr& bytes) { return e.fromGeneric(space, address) < bytes; };
  switch (space) {
    case ptx::Space::Shared: return isBelow(e.sharedBytes().to(64));
    case ptx::Space::Local: return isBelow(e.marker(Marker::LocalBytes).to(64));
    case ptx::Space::Param: return isBelow(e.program().kernel.parameterBytes);
    case ptx::Space::Global:
      return ~(isInCluster(e, address) | isInSpace(e, address, ptx::Space::Local) |
               isInSpace(e, address, ptx::Space::Const));
    default: break;
  }
  Expr inside = e.constant(Type::Pred, 0);
  const std::vector<ptx::Variable>& variables = e.program().module.variables;
  for (uint32_t i = 0; i < variables.size(); ++i) {
    if (variables[i].space != ptx::Space::Const) continue;
    inside = inside | (address - e.marker(Marker::VariableAddress, {i}) < variables[i].bytes);
  }
  return inside;
}

Expr convertAddress(Emitter& e) {
  // Of all .param variables, only a kernel's lie in parameter memory.
  const bool isVariable = e.operand(1).kind == Operand::Kind::Private;
  const ptx::Space space = isVariable ? e.addressOf(e.operand(1)).space : e.mnemonic().space;
  if (e.has(Modifier::To)) return e.fromGeneric(space, e.source(1));
  const bool mayBeNegative = e.has(Modifier::SharedCluster);
  return e.toGeneric(space, mayBeNegative ? e.source(1).to(32).asSigned() : e.source(1));
}

/// Of mapa and getctarank, as a distance from the block's own shared memory.
Expr distanceInCluster(Emitter& e) {
  const Expr address = e.read(e.operand(1), e.type());
  const bool isGeneric = !e.has(Modifier::SharedCluster);
  return (isGeneric ? e.fromGeneric(ptx::Space::Shared, address) : address).to(32).asSigned();
}

Expr mapToRank(Emitter& e) {
  const Expr distance = (distanceInCluster(e) & (abi::kRankStride - 1)) +
                        (e.source(2) - e.marker(Marker::Rank)) * abi::kRankStride;
  return e.has(Modifier::SharedCluster) ? distance : e.toGeneric(ptx::Space::Shared, distance);
}

Expr blocksOfCluster(Emitter& e) {
  const auto size = [&](int axis) { return e.marker(Marker::ClusterSize, {axis}); };
  return size(0) * size(1) * size(2);
}

Expr allocate(Emitter& e) {
  const auto [bottom, top] = e.dynamicStack();
  const int64_t alignment = std::max<int64_t>(e.operandCount() == 3 ? e.operand(2).value : 8, 1);
  const Expr base = bottom.to(64), bytes = e.source(1);
  const Expr start = (base + top.get().to(64) + (alignment - 1)) & -alignment;
  const Expr end = start - base + bytes;
  e.when(max(bytes, end) > e.program().variant.stackBytes,
         [&] { e.fault(abi::Fault::StackOverflow); });
  top.set(end.to(32));
  return start;
}

}  // namespace

Expr isInCluster(Emitter& e, const Expr& address) {
  if (!e.program().layout.usesHopperUnits) return isInSpace(e, address, ptx::Space::Shared);
  const Expr before = (e.marker(Marker::Rank) * abi::kRankStride).to(64);
  return e.fromGeneric(ptx::Space::Shared, address) + before <
         (blocksOfCluster(e) * abi::kRankStride).to(64);
}

void lowerMove(Emitter& e) {
  switch (e.opcode()) {
    case Opcode::Mov: return move(e);
    case Opcode::Cvta: return e.setResult(convertAddress(e));
    case Opcode::Isspacep:
      return e.setResult(e.has(Modifier::SharedCluster)
                             ? isInCluster(e, e.source(1))
                             : isInSpace(e, e.source(1), e.mnemonic().space));
    case Opcode::Mapa: return e.setResult(mapToRank(e));
    case Opcode::Getctarank:
      return e.setResult((distanceInCluster(e) >> abi::kRankShift) + e.marker(Marker::Rank));
    case Opcode::Alloca: return e.setResult(allocate(e));
    case Opcode::Stacksave: return e.setResult(e.dynamicStack().second.get());
    default: return e.dynamicStack().second.set(e.source(0).to(32));
  }
}

Expr readSpecialRegister(Emitter& e, uint32_t index) {
  using enum ptx::Special;
  const auto [name, meaning, part] = ptx::kSpecialRegisters[index];
  const auto clusterSize = [&] { return e.marker(Marker::ClusterSize, {part}); };
  switch (meaning) {
    case ThreadIndex: return e.marker(Marker::ThreadIndex, {part});
    case BlockSize: return e.marker(Marker::BlockSize, {part});
    case BlockIndex: return e.marker(Marker::BlockIndex, {part});
    case GridSize: return e.marker(Marker::GridSize, {part});
    case ClusterIndex: return e.marker(Marker::BlockIndex, {part}) / clusterSize();
    case ClusterCount: return e.marker(Marker::GridSize, {part}) / clusterSize();
    case IndexInCluster: return e.marker(Marker::BlockIndex, {part}) % clusterSize();
    case ClusterSize: return clusterSize();
    case RankInCluster: return e.marker(Marker::Rank);
    case ClusterBlocks: return blocksOfCluster(e);
    case IsInCluster: return e.marker(Marker::IsInCluster);
    case Lane: return e.lane();
    case Warp: return e.marker(Marker::LinearThread) >> 5;
    case WarpCount: return e.word(kWarpsPerProcessor);
    case Processor: return e.marker(Marker::Processor);
    case ProcessorCount: return e.marker(Marker::ProcessorCount);
    case LaunchId: return e.marker(Marker::LaunchId);
    case GridWorkspace: return e.marker(Marker::IsCooperative);
    case LanesEqual: return 1 << e.lane();
    case LanesBelow: return ~(-1 << e.lane());
    case LanesUpTo: return ~(-2 << e.lane());
    case LanesAbove: return -2 << e.lane();
    case LanesFrom: return -1 << e.lane();
    case Clock: return e.service("cycles", Type::U64, {}) >> (32 * part);
    case Timer: return e.service("nanoseconds", Type::U64, {}) >> (32 * part);
    case DynamicSharedBytes: return e.marker(Marker::DynamicSharedBytes);
    case TotalSharedBytes: return e.sharedBytes();
    case Unsupported: break;
  }
  throw InternalError("unsupported special register " + std::string(name));
}

}  // namespace lockstep::lower
