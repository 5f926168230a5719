#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include "jit/simd/vector/chunk.h"

namespace lockstep::simd {
namespace {

bool dividesByVariable(const Instruction& instruction) {
  return instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1));
}

bool isSignedDivision(const Instruction& division) {
  return division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
}

/// The divisor, or 1 where the CPU would trap. That happens only in lanes that are off.
Value* harmlessDivisor(LaneBuilder& builder, const Instruction& division, Value*& dividend,
                       Value* divisor) {
  Type* type = divisor->getType();
  dividend = builder.CreateFreeze(dividend);
  divisor = builder.CreateFreeze(divisor);
  Value* traps = builder.CreateIsNull(divisor);
  if (isSignedDivision(division)) {
    Value* least = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    Value* overflows = builder.CreateAnd(builder.CreateICmpEQ(dividend, least),
                                         builder.CreateIsNull(builder.CreateNot(divisor)));
    traps = builder.CreateOr(traps, overflows);
  }
  return builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor);
}

/// A copy of `instruction` on other operands, all scalars or all vectors. It promises nothing
/// about overflow, since lanes that are off compute too.
Value* recreate(LaneBuilder& builder, Instruction& instruction, SmallVector<Value*> operands,
                Type* type, Mask mask) {
  if (isAddition(&instruction)) return builder.CreateAdd(operands[0], operands[1]);
  if (mask && dividesByVariable(instruction)) {
    operands[1] = harmlessDivisor(builder, instruction, operands[0], operands[1]);
  }
  Instruction* copy = nullptr;
  if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    copy = builder.CreateIntrinsic(type, call->getIntrinsicID(), operands);
    if (isa<FPMathOperator>(copy)) copy->copyFastMathFlags(call);
  } else {
    copy = instruction.clone();
    for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
    copy->mutateType(type);
    copy->dropUnknownNonDebugMetadata();
    builder.Insert(copy);
  }
  copy->dropPoisonGeneratingAnnotations();
  return copy;
}

auto inputsOf(Instruction& instruction) {
  return drop_end(instruction.operand_values(), isa<CallInst>(instruction) ? 1 : 0);
}

Value* emitLeader(Chunk& chunk, Instruction& instruction, const Shape& shape, unsigned leader,
                  Mask mask) {
  SmallVector<Value*> operands;
  for (Value* operand : inputsOf(instruction))
    operands.push_back(chunk.values.lane(operand, leader));
  const auto compute = [&] {
    return recreate(chunk.builder, instruction, operands, instruction.getType(), mask);
  };
  const bool extendsUnsigned =
      isa<ZExtInst>(instruction) || instruction.getOpcode() == Instruction::And;
  if (!shape.assumesNoWrap || !extendsUnsigned) return compute();

  // The leader may be off because its index is -1. The lane with the highest index is safe.
  unsigned anchor = leader;
  for (const unsigned lane : seq(chunk.layout.lanes)) {
    if (shape.group(lane) == shape.group(leader) && shape.offset(lane) > shape.offset(anchor)) {
      anchor = lane;
    }
  }
  operands[0] = chunk.values.lane(instruction.getOperand(0), anchor);
  return chunk.builder.CreateSub(compute(), chunk.builder.getInt64(shape.offset(anchor)));
}

/// No CPU divides vectors of integers, but doubles give the exact quotient of 32-bit ones.
Value* divideAsDoubles(Chunk& chunk, Instruction& division) {
  LaneBuilder& builder = chunk.builder;
  const bool isSigned = isSignedDivision(division);
  Value* dividend = chunk.values.vector(division.getOperand(0));
  Value* divisor = chunk.values.vector(division.getOperand(1));
  Type* doubles = builder.wide(builder.getDoubleTy());
  const auto convert = [&](Value* value) {
    return isSigned ? builder.CreateSIToFP(value, doubles) : builder.CreateUIToFP(value, doubles);
  };
  Value* numerator = convert(dividend);
  Value* exact = builder.CreateFDiv(numerator, convert(divisor));
  Value* quotient = isSigned ? builder.CreateFPToSI(exact, dividend->getType())
                             : builder.CreateFPToUI(exact, dividend->getType());
  if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::UDiv) {
    return quotient;
  }
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

Value* emitSelect(Chunk& chunk, SelectInst& select) {
  LaneBuilder& builder = chunk.builder;
  Value* ifTrue = chunk.values.vector(select.getTrueValue());
  Value* ifFalse = chunk.values.vector(select.getFalseValue());
  if (chunk.shapes.isUniform(select.getCondition())) {
    return builder.CreateSelect(builder.CreateFreeze(chunk.values.lane(select.getCondition(), 0)),
                                ifTrue, ifFalse);
  }
  Mask condition = chunk.values.vector(select.getCondition());
  if (!select.getType()->isIntegerTy(1)) return builder.blend(condition, ifTrue, ifFalse);
  return builder.CreateOr(builder.CreateAnd(condition, ifTrue),
                          builder.CreateAnd(builder.CreateNot(condition), ifFalse));
}

Value* emitVector(Chunk& chunk, Instruction& instruction, Mask mask) {
  LaneBuilder& builder = chunk.builder;
  Type* type = instruction.getType();
  if (auto* select = dyn_cast<SelectInst>(&instruction)) return emitSelect(chunk, *select);
  if (dividesByVariable(instruction) && type->getIntegerBitWidth() <= 32) {
    return divideAsDoubles(chunk, instruction);
  }

  const bool staysMask =
      type->isIntegerTy(1) && (instruction.isBitwiseLogicOp() || isa<FreezeInst>(instruction));
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  SmallVector<Value*> operands;
  for (const auto [index, operand] : enumerate(inputsOf(instruction))) {
    if (call && isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), index, nullptr)) {
      operands.push_back(operand);
      continue;
    }
    operands.push_back(chunk.values.vector(operand));
    if (operand->getType()->isIntegerTy(1) && !staysMask)
      operands.back() = builder.toFlags(operands.back());
  }
  if (staysMask) {
    return isa<FreezeInst>(instruction)
               ? operands[0]
               : builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), operands[0],
                                     operands[1]);
  }
  if (call && !isTriviallyVectorizable(call->getIntrinsicID())) {
    return builder.forEachLane(mask, operands, type, false, [&](ArrayRef<Value*> scalars) {
      return recreate(builder, instruction, to_vector(scalars), type, nullptr);
    });
  }
  Value* result =
      recreate(builder, instruction, operands, FixedVectorType::get(type, builder.lanes()), mask);
  return type->isIntegerTy(1) ? builder.toMask(result) : result;
}

}  // namespace

void emitArithmetic(Chunk& chunk, Instruction& instruction, Mask mask) {
  const Shape shape = chunk.shapes.of(&instruction);
  if (shape.isConstant()) return;
  Forms forms;
  for (const unsigned leader : shape.leaders()) {
    forms.push_back(emitLeader(chunk, instruction, shape, leader, mask));
  }
  if (needsVector(shape)) forms.push_back(emitVector(chunk, instruction, mask));
  chunk.values.define(&instruction, forms);
}

}  // namespace lockstep::simd
