// Most branches that could diverge are bounds checks, such as `i < n`, and do not. When both sides
// have a shape, comparing the two extreme lanes settles the matter without any vector.
#include <llvm/IR/PatternMatch.h>

#include "jit/simd/vector/chunk.h"

namespace lockstep::simd {
namespace {

using namespace PatternMatch;

constexpr unsigned kDeepestCondition = 6;

bool hasExactShape(const Chunk& chunk, const Value* value) {
  return !needsVector(chunk.shapes.of(value));
}

/// Whether the condition is best taken as it has been computed. One that differs from row to row
/// costs a scalar for each row, and those would have to be put together again.
bool isTakenWhole(const Chunk& chunk, Value* condition) {
  if (!hasExactShape(chunk, condition)) return false;
  if (chunk.shapes.of(condition).leaders().size() == 1) return true;
  const auto isOneScalar = [&](const Value* value) {
    return chunk.shapes.of(value).leaders().size() == 1 && !value->getType()->isIntegerTy(1);
  };
  if (auto* compare = dyn_cast<ICmpInst>(condition))
    return !all_of(compare->operand_values(), isOneScalar);
  return !match(condition, m_CombineOr(m_Not(m_Value()), m_LogicalOp()));
}

/// Whether `condition` is a small formula over comparisons of values with shapes.
bool isScalarFormula(const Chunk& chunk, Value* condition, unsigned depth = 0) {
  if (isTakenWhole(chunk, condition)) return true;
  Value *a = nullptr, *b = nullptr;
  if (match(condition, m_ICmp(m_Value(a), m_Value(b)))) {
    return hasExactShape(chunk, a) && hasExactShape(chunk, b) && !a->getType()->isIntegerTy(1);
  }
  if (depth == kDeepestCondition) return false;
  if (match(condition, m_Not(m_Value(a)))) return isScalarFormula(chunk, a, depth + 1);
  return match(condition, m_LogicalOp(m_Value(a), m_Value(b))) &&
         isScalarFormula(chunk, a, depth + 1) && isScalarFormula(chunk, b, depth + 1);
}

/// The lanes of a group with the least and the greatest offset.
struct Extremes {
  unsigned least, greatest;

  void include(const Shape& shape, unsigned lane) {
    if (shape.offset(lane) < shape.offset(least)) least = lane;
    if (shape.offset(lane) > shape.offset(greatest)) greatest = lane;
  }
};

class Agreement {
 public:
  explicit Agreement(Chunk& chunk) : chunk_(chunk), builder_(chunk.builder) {}

  Value* on(Value* condition, bool expected) {
    Value *a = nullptr, *b = nullptr;
    if (isTakenWhole(chunk_, condition)) return onGroups(condition, expected);
    if (auto* compare = dyn_cast<ICmpInst>(condition)) {
      return onComparison(expected ? compare->getPredicate() : compare->getInversePredicate(),
                          compare->getOperand(0), compare->getOperand(1));
    }
    if (match(condition, m_Not(m_Value(a)))) return on(a, !expected);
    match(condition, m_LogicalOp(m_Value(a), m_Value(b)));
    Value* first = on(a, expected);
    const bool needsBoth = match(condition, m_LogicalAnd()) == expected;
    return builder_.CreateBinOp(needsBoth ? Instruction::And : Instruction::Or, first,
                                on(b, expected));
  }

 private:
  Value* onGroups(Value* condition, bool expected) {
    const Shape shape = chunk_.shapes.of(condition);
    Value* result = builder_.getInt1(!shape.hasOffsets());
    for (const unsigned leader : shape.leaders()) {
      Value* value = builder_.CreateFreeze(chunk_.values.lane(condition, leader));
      result = builder_.CreateAnd(expected ? value : builder_.CreateNot(value), result);
    }
    return result;
  }

  Value* onComparison(CmpInst::Predicate predicate, Value* a, Value* b) {
    if (predicate == CmpInst::ICMP_EQ) return builder_.getFalse();
    if (predicate == CmpInst::ICMP_NE) {
      Value* below = onComparison(CmpInst::ICMP_SLT, a, b);
      return builder_.CreateOr(below, onComparison(CmpInst::ICMP_SLT, b, a));
    }
    if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) {
      return onComparison(CmpInst::getSwappedPredicate(predicate), b, a);
    }
    const Shape left = chunk_.shapes.of(a), right = chunk_.shapes.of(b);
    MapVector<std::pair<unsigned, unsigned>, std::pair<Extremes, Extremes>> groups;
    for (const unsigned lane : seq(chunk_.layout.lanes)) {
      const Extremes first{lane, lane};
      auto& [inLeft, inRight] =
          groups.try_emplace({left.group(lane), right.group(lane)}, first, first).first->second;
      inLeft.include(left, lane);
      inRight.include(right, lane);
    }
    Value* result = builder_.getTrue();
    for (const auto& [inLeft, inRight] : groups.values()) {
      Value* greatest = chunk_.values.lane(a, inLeft.greatest);
      Value* holds = builder_.CreateICmp(predicate, greatest, chunk_.values.lane(b, inRight.least));
      result = builder_.CreateAnd(holds, result);
      result = builder_.CreateAnd(result, isOrdered(predicate, a, left, inLeft));
      result = builder_.CreateAnd(result, isOrdered(predicate, b, right, inRight));
    }
    return builder_.CreateFreeze(result);
  }

  /// Whether the value does not wrap around between its extreme lanes.
  Value* isOrdered(CmpInst::Predicate predicate, Value* value, const Shape& shape, Extremes lanes) {
    const unsigned bit = shape.knownBits();
    const int64_t span = shape.offset(lanes.greatest) - shape.offset(lanes.least);
    if (!isIntN(value->getType()->getIntegerBitWidth(), span) || span < 0)
      return builder_.getFalse();
    if (span == 0 || (!shape.isConstant() &&
                      shape.carry(lanes.least, bit) == shape.carry(lanes.greatest, bit))) {
      return builder_.getTrue();
    }
    Value* least = chunk_.values.lane(value, lanes.least);
    return builder_.CreateICmp(predicate, least, chunk_.values.lane(value, lanes.greatest));
  }

  Chunk& chunk_;
  LaneBuilder& builder_;
};

}  // namespace

Mask emitCondition(Chunk& chunk, Value* condition) {
  if (isTakenWhole(chunk, condition) || !isScalarFormula(chunk, condition)) {
    return chunk.values.vector(condition);
  }
  LaneBuilder& builder = chunk.builder;
  Value *a = nullptr, *b = nullptr;
  if (auto* compare = dyn_cast<ICmpInst>(condition)) {
    a = chunk.values.vector(compare->getOperand(0));
    b = chunk.values.vector(compare->getOperand(1));
    return builder.toMask(builder.CreateICmp(compare->getPredicate(), a, b));
  }
  if (match(condition, m_Not(m_Value(a)))) return builder.CreateNot(emitCondition(chunk, a));
  match(condition, m_LogicalOp(m_Value(a), m_Value(b)));
  Mask first = emitCondition(chunk, a);
  return builder.CreateBinOp(match(condition, m_LogicalAnd()) ? Instruction::And : Instruction::Or,
                             first, emitCondition(chunk, b));
}

Value* emitAgreement(Chunk& chunk, Value* condition, bool expected) {
  if (chunk.allows(Optimisation::ScalarConditions) && isScalarFormula(chunk, condition)) {
    return Agreement(chunk).on(condition, expected);
  }
  Mask mask = emitCondition(chunk, condition);
  return expected ? chunk.builder.all(mask) : chunk.builder.CreateNot(chunk.builder.any(mask));
}

}  // namespace lockstep::simd
