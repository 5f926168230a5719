#include "jit/simd/analysis/shape_rules.h"

#include <llvm/Analysis/ConstantFolding.h>

#include <bit>

namespace lockstep::simd {
namespace {

using Key = Shape::Key;

/// The width of an integer type that can have offsets, else 0.
unsigned bitsOf(const Type* type) {
  return type->isIntegerTy() && type->getIntegerBitWidth() <= 64 ? type->getIntegerBitWidth() : 0;
}

uint64_t groupsOf(const Shape& a, const Shape& b, unsigned lane) {
  return a.group(lane) * kMaxLanes + b.group(lane);
}

Shape assuming(bool noWrap, Shape shape) {
  shape.assumesNoWrap = noWrap && !shape.isVarying();
  return shape;
}

class Rules {
 public:
  Rules(Instruction& instruction, ArrayRef<Shape> operands, const LaneLayout& layout)
      : instruction_(instruction),
        operands_(operands),
        layout_(layout),
        bits_(bitsOf(instruction.getType())) {}

  Shape apply() const {
    if (const auto folded = foldConstants()) return *folded;
    if (bits_ < 8 || bitsOf(instruction_.getOperand(0)->getType()) == 0) return opaque();
    if (isAddition(&instruction_)) return sum(1);
    switch (instruction_.getOpcode()) {
      case Instruction::Sub: return sum(-1);
      case Instruction::Mul: return product(operands_[0], operands_[1]);
      case Instruction::Shl: return shiftLeft();
      case Instruction::LShr:
      case Instruction::AShr: return shiftRight();
      case Instruction::And: return mask();
      case Instruction::Or: return bitwise(std::bit_or());
      case Instruction::Xor: return flip();
      case Instruction::UDiv:
      case Instruction::URem: return divide();
      case Instruction::SExt:
      case Instruction::ZExt: return extend(instruction_.getOperand(0)->getType());
      case Instruction::Trunc:
      case Instruction::Freeze: return keepOffsets(operands_[0].assumesNoWrap && bits_ > 32);
      case Instruction::Select:
        return operands_[0].isUniform()
                   ? eitherShape(operands_[1], operands_[2], instruction_.getType(), layout_)
                   : opaque();
      default: return opaque();
    }
  }

 private:
  Shape opaque() const { return opaqueShape(operands_, layout_); }

  std::optional<uint64_t> secondConstant() const {
    const auto* constant = dyn_cast<ConstantInt>(instruction_.getOperand(1));
    return constant ? std::optional(constant->getZExtValue()) : std::nullopt;
  }

  /// Arithmetic on lane numbers, as in the source lane of a shuffle.
  std::optional<Shape> foldConstants() const {
    if (bits_ == 0 || !all_of(operands_, std::mem_fn(&Shape::isConstant))) return std::nullopt;
    SmallVector<uint64_t, kMaxLanes> values;
    for (unsigned lane = 0; lane < layout_.lanes; ++lane) {
      SmallVector<Constant*> inputs;
      for (const auto [operand, shape] : zip(instruction_.operand_values(), operands_)) {
        inputs.push_back(ConstantInt::get(operand->getType(), shape.low(lane)));
      }
      if (auto* call = dyn_cast<CallInst>(&instruction_)) {
        inputs.push_back(call->getCalledFunction());
      }
      const auto* value = dyn_cast_or_null<ConstantInt>(
          ConstantFoldInstOperands(&instruction_, inputs, instruction_.getDataLayout()));
      if (value == nullptr) return std::nullopt;
      values.push_back(value->getZExtValue());
    }
    return Shape::build(layout_, {.bits = bits_, .knownBits = bits_, .low = [&](unsigned lane) {
                                    return values[lane];
                                  }});
  }

  Shape sum(uint64_t sign) const {
    const Shape &a = operands_[0], &b = operands_[1];
    return assuming(
        a.assumesNoWrap || b.assumesNoWrap,
        Shape::build(layout_,
                     {bits_, [&](unsigned lane) { return Key{groupsOf(a, b, lane), 0}; },
                      [&](unsigned lane) { return a.offset(lane) + sign * b.offset(lane); },
                      std::min(a.knownBits(), b.knownBits()),
                      [&](unsigned lane) { return a.low(lane) + sign * b.low(lane); }}));
  }

  unsigned trailingZeros(const Shape& shape) const {
    uint64_t any = 0;
    for (unsigned lane = 0; lane < layout_.lanes; ++lane) any |= shape.low(lane);
    return std::min<unsigned>(shape.knownBits(), std::countr_zero(any));
  }

  Shape product(const Shape& a, const Shape& b) const {
    const bool scales = b.isConstant() && b.isUniform();
    if (!scales && (a.assumesNoWrap || b.assumesNoWrap)) return Shape::varying();
    Shape equal = scales ? a : opaque();
    if (equal.isVarying()) return equal;
    return assuming(
        a.assumesNoWrap,
        Shape::build(layout_,
                     {bits_, [&](unsigned lane) { return Key{equal.group(lane), 0}; },
                      [&](unsigned lane) { return equal.offset(lane) * b.low(0); },
                      std::min(a.knownBits() + trailingZeros(b), b.knownBits() + trailingZeros(a)),
                      [&](unsigned lane) { return a.low(lane) * b.low(lane); }}));
  }

  Shape shiftLeft() const {
    const auto count = secondConstant();
    if (!count || *count >= bits_) return opaque();
    Shape shifted = product(operands_[0], Shape::constant(uint64_t{1} << *count, bits_));
    shifted.assumesNoWrap &= *count < 32;
    return shifted;
  }

  /// For a result whose bits above the first operand's known ones do not depend on those below:
  /// `effect` says what it makes of the lowest `bit` bits.
  Shape actOnLowBits(unsigned bit, function_ref<uint64_t(uint64_t)> effect,
                     unsigned knownBits) const {
    const Shape& a = operands_[0];
    if (a.assumesNoWrap) return Shape::varying();
    const auto low = [&](unsigned lane) {
      return effect(a.low(lane) & maskTrailingOnes<uint64_t>(bit));
    };
    return Shape::build(
        layout_, {bits_, [&](unsigned lane) { return Key{a.group(lane), a.carry(lane, bit)}; }, low,
                  knownBits, low});
  }

  Shape bitwise(function_ref<uint64_t(uint64_t, uint64_t)> operation) const {
    const auto constant = secondConstant();
    if (!constant) return opaque();
    const unsigned known = operands_[0].knownBits();
    const bool clearsRest = instruction_.getOpcode() == Instruction::And &&
                            static_cast<unsigned>(std::bit_width(*constant)) <= known;
    return actOnLowBits(
        known, [&](uint64_t low) { return operation(low, *constant); }, clearsRest ? bits_ : known);
  }

  Shape mask() const {
    // LLVM's spelling of a 32-bit index that is extended and then scaled.
    const uint64_t constant = secondConstant().value_or(0);
    const bool isExtension = bits_ == 64 && isShiftedMask_64(constant) &&
                             std::popcount(constant) == 32 && (constant >> 48) == 0 &&
                             offsetsAreMultiplesOf(constant & -constant);
    const Shape exact = bitwise(std::bit_and());
    return exact.isVarying() && isExtension &&
                   trailingZeros(operands_[0]) >= unsigned(std::countr_zero(constant))
               ? keepOffsets(true)
               : exact;
  }

  Shape flip() const {
    if (secondConstant() != maskTrailingOnes<uint64_t>(bits_)) return bitwise(std::bit_xor());
    const Shape& a = operands_[0];
    return assuming(
        a.assumesNoWrap,
        Shape::build(layout_, {bits_, [&](unsigned lane) { return Key{a.group(lane), 0}; },
                               [&](unsigned lane) { return -uint64_t(a.offset(lane)); },
                               a.knownBits(), [&](unsigned lane) { return ~a.low(lane); }}));
  }

  bool offsetsAreMultiplesOf(uint64_t power) const {
    return all_of(seq(layout_.lanes),
                  [&](unsigned lane) { return (operands_[0].offset(lane) & (power - 1)) == 0; });
  }

  Shape shiftRight() const {
    const auto count = secondConstant();
    if (!count || *count >= bits_) return opaque();
    const Shape& a = operands_[0];
    const unsigned known = a.knownBits() - std::min<unsigned>(a.knownBits(), *count);
    Shape exact = actOnLowBits(a.knownBits(), [&](uint64_t low) { return low >> *count; }, known);
    // `x << 32 >> 30` is LLVM's spelling of a signed 32-bit index that is extended and scaled.
    const bool isExtension = bits_ == 64 && instruction_.getOpcode() == Instruction::AShr &&
                             *count <= 32 && trailingZeros(a) >= 32 && !a.assumesNoWrap;
    if (!exact.isVarying() || !isExtension) return exact;
    return assuming(
        true,
        Shape::build(layout_, {bits_, [&](unsigned lane) { return Key{a.group(lane), 0}; },
                               [&](unsigned lane) { return uint64_t(a.offset(lane) >> *count); },
                               known, [&](unsigned lane) { return a.low(lane) >> *count; }}));
  }

  /// A divisor's factors of two leave the lowest bits to the remainder.
  Shape divide() const {
    const uint64_t divisor = secondConstant().value_or(0);
    if (divisor == 0) return opaque();
    const unsigned bit = std::min<unsigned>(operands_[0].knownBits(), std::countr_zero(divisor));
    const bool isRemainder = instruction_.getOpcode() == Instruction::URem;
    return actOnLowBits(
        bit, [&](uint64_t low) { return isRemainder ? low : 0; }, isRemainder ? bit : 0);
  }

  Shape keepOffsets(bool assumesNoWrap) const {
    const Shape& a = operands_[0];
    return assuming(
        assumesNoWrap,
        Shape::build(layout_, {bits_, [&](unsigned lane) { return Key{a.group(lane), 0}; },
                               [&](unsigned lane) { return uint64_t(a.offset(lane)); },
                               a.knownBits(), [&](unsigned lane) { return a.low(lane); }}));
  }

  Shape extend(const Type* from) const {
    const Shape& a = operands_[0];
    const Shape exact =
        actOnLowBits(a.knownBits(), [](uint64_t low) { return low; }, a.knownBits());
    // Rows stay exact, since they are often multiplied by a pitch next.
    const bool isCheap =
        !exact.isVarying() && (exact.leaders().size() == a.leaders().size() || !exact.hasOffsets());
    return isCheap || !from->isIntegerTy(32) ? exact : keepOffsets(true);
  }

  Instruction& instruction_;
  ArrayRef<Shape> operands_;
  const LaneLayout& layout_;
  unsigned bits_;
};

}  // namespace

Shape arithmeticShape(Instruction& instruction, ArrayRef<Shape> operands,
                      const LaneLayout& layout) {
  if (any_of(operands, std::mem_fn(&Shape::isVarying))) return Shape::varying();
  if (isa<IntToPtrInst>(instruction)) return operands[0];
  return Rules(instruction, operands, layout).apply();
}

Shape opaqueShape(ArrayRef<Shape> operands, const LaneLayout& layout) {
  Shape result = Shape::uniform();
  for (const Shape& operand : operands) {
    if (operand.isVarying() || operand.assumesNoWrap) return Shape::varying();
    if (operand.isUniform()) continue;
    result =
        Shape::build(layout, {64, [&](unsigned lane) {
                                return Key{groupsOf(result, operand, lane), operand.offset(lane)};
                              }});
    if (result.isVarying()) break;
  }
  return result;
}

Shape eitherShape(const Shape& a, const Shape& b, Type* type, const LaneLayout& layout) {
  if (a == b) return a;
  if (a.isVarying() || b.isVarying()) return Shape::varying();
  const unsigned bits = bitsOf(type);
  if (bits < 8) return opaqueShape({a, b}, layout);

  uint64_t differences = 0;
  for (unsigned lane = 0; lane < layout.lanes; ++lane) differences |= a.low(lane) ^ b.low(lane);
  const auto offsetsDiffer = [&](unsigned lane) {
    return SignExtend64(uint64_t(a.offset(lane)) - b.offset(lane), bits);
  };
  return assuming(
      a.assumesNoWrap || b.assumesNoWrap,
      Shape::build(
          layout,
          {bits, [&](unsigned lane) { return Key{groupsOf(a, b, lane), offsetsDiffer(lane)}; },
           [&](unsigned lane) { return uint64_t(a.offset(lane)); },
           std::min({a.knownBits(), b.knownBits(), unsigned(std::countr_zero(differences))}),
           [&](unsigned lane) { return a.low(lane); }}));
}

Shape threadIndexShape(unsigned axis, const LaneLayout& layout) {
  const auto coordinate = [&](unsigned lane) { return uint64_t{layout.coordinate(lane, axis)}; };
  const unsigned knownBits = layout.chunks(axis) == 1 ? 32 : std::countr_zero(layout.step(axis));
  return Shape::build(layout,
                      {32, [](unsigned) { return Key{}; }, coordinate, knownBits, coordinate});
}

}  // namespace lockstep::simd
