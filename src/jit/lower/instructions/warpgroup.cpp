// wgmma. Each warp hands its registers to the device, which multiplies that warp's 16 rows at once.
// In a chain of products LLVM drops the loads and stores in between, so the sums stay in the frame.
#include <bit>

#include "abi/async.h"
#include "jit/lower/emitter.h"
#include "jit/lower/thread_ir.h"
#include "ptx/matrix_shape.h"
#include "support/language.h"

namespace lockstep::lower {
namespace {

using abi::ProductKind;

ProductKind::Factor factorOf(Type type) {
  using enum ProductKind::Factor;
  switch (type) {
    case Type::F16: return F16;
    case Type::BF16: return BF16;
    case Type::TF32: return TF32;
    case Type::E4M3: return E4M3;
    case Type::E5M2: return E5M2;
    case Type::S8: return S8;
    case Type::U8: return U8;
    default: return Bit;
  }
}

ProductKind productOf(Emitter& e) {
  using enum ProductKind::Sum;
  const ProductKind::Sum integers = e.has(Modifier::Satfinite) ? SaturatedS32 : S32;
  ProductKind kind = {.left = factorOf(e.type(1)),
                      .right = factorOf(e.type(2)),
                      .sum = e.type() == Type::F32   ? F32
                             : e.type() == Type::F16 ? F16
                                                     : integers,
                      .columns = ptx::MatrixShape(e.mnemonic()).n,
                      .isLeftInRegisters = e.operand(1).kind == Operand::Kind::Vector};
  const auto isSet = [&](size_t operand, int64_t set, int64_t clear) {
    const int64_t value = e.operand(operand).value;
    if (value != set && value != clear)
      e.reject(tr("needs {0} or {1} as operand {2}", set, clear, operand + 1));
    return value == set;
  };
  if (ptx::isFloat(e.type())) kind.negates = isSet(4, -1, 1) != isSet(5, -1, 1);
  if (ptx::bitsOf(e.type(1)) == 16) {
    kind.isLeftTransposed = !kind.isLeftInRegisters && isSet(6, 1, 0);
    kind.isRightTransposed = isSet(kind.isLeftInRegisters ? 6 : 7, 1, 0);
  }
  return kind;
}

void multiplyInFrame(Emitter& e) {
  const ProductKind kind = productOf(e);
  const Expr own = e.marker(Marker::FrameWindow) + (e.lane() * 4).to(64);
  const auto place = [&](size_t array, size_t index) {
    const size_t offset =
        offsetof(abi::GeneralFrame, fragments) + array + index * abi::kWarpSize * 4;
    return Access{{ptx::Space::Generic, own + offset}, Type::B32};
  };
  const auto handOver = [&](size_t operand, size_t array, size_t count) {
    const std::vector<Expr> held = e.readVector(e.operand(operand), Type::B32, count);
    for (size_t i = 0; i < count; ++i) e.storeUnobserved(place(array, i), {held[i]});
  };
  const size_t registers = kind.columns / (e.type() == Type::F16 ? 4 : 2);
  handOver(0, offsetof(abi::Fragments, sums), registers);
  if (kind.isLeftInRegisters) handOver(1, offsetof(abi::Fragments, left), 4);
  const Expr left =
      kind.isLeftInRegisters ? e.constant(Type::U64, 0) : e.read(e.operand(1), Type::U64);
  e.warpService(abi::kMultiplyService, std::nullopt, {std::bit_cast<uint32_t>(kind)},
                {left, e.source(2), e.source(3)});
  e.tell(Event::ProductBegun, {left, e.source(2)}, std::bit_cast<uint32_t>(kind));
  std::vector<Expr> sums;
  sums.reserve(registers);
  for (size_t i = 0; i < registers; ++i)
    sums.push_back(e.loadUnobserved(place(offsetof(abi::Fragments, sums), i))[0]);
  e.writeVector(e.operand(0), sums);
}

}  // namespace

void lowerWarpgroup(Emitter& e) {
  if (e.has(Modifier::MmaAsync)) return multiplyInFrame(e);
  if (e.has(Modifier::CommitGroup)) return e.tell(Event::GroupCommitted);
  // A GPU runs the four warps' products together. So programs let one warp fill a tile for all,
  // and one thread give it back for all.
  const Expr barrier = e.marker(Marker::LinearThread) / abi::kWarpgroupSize + abi::kNamedBarriers;
  e.tell(Event::MayWait);
  e.tell(Event::Arrives, {barrier.to(64), e.word(0)});
  e.marker(Marker::Barrier, {barrier, abi::kWarpgroupSize});
  e.tell(Event::HasWaited, {barrier.to(64)});
  if (e.has(Modifier::WaitGroup)) e.tell(Event::GroupsAwaited, {}, e.operand(0).value);
}

}  // namespace lockstep::lower
