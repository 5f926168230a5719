// Bulk copies, which the device makes, and the tensor maps that describe them.
#include <bit>

#include "abi/async.h"
#include "jit/lower/emitter.h"
#include "jit/lower/thread_ir.h"
#include "support/language.h"

namespace lockstep::lower {
namespace {

using abi::CopyKind;
using abi::TensorMap;

CopyKind::Operation reductionOf(Emitter& e) {
  using enum CopyKind::Operation;
  constexpr std::pair<Modifier, CopyKind::Operation> kWords[] = {
      {Modifier::Add, Add},       {Modifier::Min, Min},       {Modifier::Max, Max},
      {Modifier::Inc, Increment}, {Modifier::Dec, Decrement}, {Modifier::And, And},
      {Modifier::Or, Or},         {Modifier::Xor, Xor}};
  for (const auto& [word, operation] : kWords) {
    if (e.has(word)) return operation;
  }
  return Copy;
}

TensorMap::Element reducedElement(Emitter& e) {
  using enum TensorMap::Element;
  if (e.mnemonic().types.empty()) return U8;
  switch (e.type()) {
    case Type::F16: return F16;
    case Type::BF16: return BF16;
    case Type::F32: return F32;
    case Type::F64: return F64;
    case Type::S32: return S32;
    case Type::S64: return S64;
    default: return ptx::bitsOf(e.type()) == 32 ? U32 : U64;
  }
}

uint8_t rankOf(Emitter& e) {
  using enum Modifier;
  return e.has(D1) ? 1 : e.has(D2) ? 2 : e.has(D3) ? 3 : e.has(D4) ? 4 : e.has(D5) ? 5 : 0;
}

/// The map, the offsets and the coordinates of `[map, {x, y}]`.
std::vector<Expr> placeInTensor(Emitter& e, const Operand& place, unsigned rank) {
  if (place.elements.size() != 2) e.reject(tr("needs a tensor map and coordinates in brackets"));
  const Operand& map = place.elements[0];
  const bool isVariable = ptx::findVariable(e.program().module, e.function(), map) != nullptr;
  const Expr address = isVariable ? e.toGeneric(e.addressOf(map)) : e.read(map, Type::U64);
  std::vector<Expr> arguments = {address + place.value, e.constant(Type::U64, 0)};
  if (e.has(Modifier::Im2col))
    arguments[1] = pack(e.readVector(e.operand(3), Type::B16, rank - 2)).to(64);
  std::vector<Expr> coordinates = e.readVector(place.elements[1], Type::S32, rank);
  coordinates.resize(abi::kMaxTensorRank, 0);
  arguments.insert(arguments.end(), coordinates.begin(), coordinates.end());
  return arguments;
}

void beginCopy(Emitter& e) {
  const CopyKind kind = {reductionOf(e),
                         reducedElement(e),
                         rankOf(e),
                         e.has(Modifier::BulkGroup),
                         e.has(Modifier::Im2col, Modifier::Im2colNoOffs),
                         e.has(Modifier::Multicast),
                         0};
  const size_t other = kind.isStore ? 0 : 1, barrier = kind.rank != 0 ? 2 : 3;
  std::vector<Expr> arguments = {
      e.marker(Marker::LinearThread), std::bit_cast<uint32_t>(kind),
      e.toGeneric(e.clusterAddress(1 - other)),
      kind.isStore ? e.constant(Type::U64, 0) : e.toGeneric(e.clusterAddress(barrier)),
      kind.isMulticast ? e.read(e.operand(barrier + 1 + kind.isIm2col), Type::B16).to(32) : 0};
  if (kind.rank != 0) {
    for (const Expr& part : placeInTensor(e, e.operand(other), kind.rank))
      arguments.push_back(part);
  } else {
    const ptx::Space space = e.has(Modifier::Global) ? ptx::Space::Global : ptx::Space::Shared;
    arguments.insert(arguments.end(), {e.toGeneric(e.address(other, space)), e.source(2)});
  }
  e.tell(Event::BulkCopyBegun,
         {e.service(kind.rank != 0 ? "copyTensor" : "copyBytes", Type::U64, arguments)});
}

void replaceField(Emitter& e) {
  struct Field {
    Modifier word;
    size_t offset;
    Type type;
    int64_t count = 1;
  };
  constexpr int64_t kAxes = abi::kMaxTensorRank;
  static constexpr Field kFields[] = {
      {Modifier::GlobalAddress, offsetof(TensorMap, address), Type::B64},
      {Modifier::GlobalStride, offsetof(TensorMap, strides), Type::B64, kAxes - 1},
      {Modifier::GlobalDim, offsetof(TensorMap, sizes), Type::B32, kAxes},
      {Modifier::BoxDim, offsetof(TensorMap, box), Type::B32, kAxes},
      {Modifier::ElementStride, offsetof(TensorMap, steps), Type::B32, kAxes},
      {Modifier::Rank, offsetof(TensorMap, lastAxis), Type::B8},
      {Modifier::Elemtype, offsetof(TensorMap, element), Type::B8},
      {Modifier::InterleaveLayout, offsetof(TensorMap, interleave), Type::B8},
      {Modifier::SwizzleMode, offsetof(TensorMap, swizzle), Type::B8},
      {Modifier::FillMode, offsetof(TensorMap, fillsWithNan), Type::B8}};
  const Field& field =
      *std::ranges::find_if(kFields, [&](const Field& row) { return e.has(row.word); });
  const int64_t axis = field.count > 1 ? e.operand(1).value : 0;
  if (axis < 0 || axis >= field.count) e.reject(tr("names an axis that no tensor has"));
  e.store({e.address(0) + (field.offset + axis * ptx::bytesOf(field.type)), field.type},
          {e.read(e.operand(e.operandCount() - 1), field.type)});
}

/// Each lane copies a word.
void copyMap(Emitter& e) {
  if (e.operand(2).value != abi::kTensorMapBytes) e.reject(tr("can copy only 128 bytes"));
  const Expr offset = e.lane() * 4;
  e.marker(Marker::WarpSync, {~0U});
  e.store({e.address(0, ptx::Space::Global) + offset, Type::B32},
          e.load({e.address(1, ptx::Space::Shared) + offset, Type::B32}));
  e.marker(Marker::WarpSync, {~0U});
}

}  // namespace

void lowerBulk(Emitter& e) {
  if (e.opcode() == Opcode::Tensormap)
    return e.has(Modifier::Replace) ? replaceField(e) : copyMap(e);
  if (e.has(Modifier::CommitGroup)) {
    e.service("commitStores", std::nullopt, {e.marker(Marker::LinearThread)});
    return e.tell(Event::GroupCommitted);
  }
  if (!e.has(Modifier::WaitGroup)) return beginCopy(e);
  e.service("awaitStores", std::nullopt, {e.marker(Marker::LinearThread), e.operand(0).value});
  e.tell(Event::GroupsAwaited, {}, e.operand(0).value);
}

}  // namespace lockstep::lower
