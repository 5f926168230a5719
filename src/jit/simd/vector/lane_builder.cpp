#include "jit/simd/vector/lane_builder.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace lockstep::simd {
namespace {

unsigned lengthOf(const Value* vector) {
  return cast<FixedVectorType>(vector->getType())->getNumElements();
}

AllocaInst* allocate(Function& function, Type* type) {
  BasicBlock& entry = function.getEntryBlock();
  AllocaInst* memory = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  memory->setAlignment(std::min(memory->getAlign(), Align(64)));
  return memory;
}

}  // namespace

LaneBuilder::LaneBuilder(Function& function, const LaneLayout& layout, const Target& target)
    : IRBuilder(BasicBlock::Create(function.getContext(), "entry", &function)),
      function_(function),
      lanes_(layout.lanes),
      pieceLanes_(std::min(layout.lanes, target.nativeLanes())),
      maskElement_(target.hasMaskRegisters() ? getInt1Ty() : getInt32Ty()) {}

FixedVectorType* LaneBuilder::wide(Type* scalar) {
  return FixedVectorType::get(scalar->isIntegerTy(1) ? maskElement_ : scalar, lanes_);
}

Value* LaneBuilder::splat(Value* scalar) {
  return spread({scalar}, [](unsigned) { return 0; });
}

Value* LaneBuilder::spread(ArrayRef<Value*> scalars, function_ref<unsigned(unsigned)> choice) {
  if (scalars.size() > 1 && scalars[0]->getType() == maskElement_ && maskElement_->isIntegerTy(1))
    return spreadBits(scalars, choice);
  SmallVector<Value*> elements(scalars);
  for (Value*& element : elements) {
    if (element->getType()->isIntegerTy(1))
      element = CreateSExt(CreateFreeze(element), maskElement_);
  }
  if (elements.size() == 1) return CreateVectorSplat(lanes_, elements[0]);

  // Building register by register lets the back end broadcast straight from memory.
  SmallVector<Value*> pieces;
  for (unsigned first = 0; first < lanes_; first += pieceLanes_) {
    Value* piece = nullptr;
    for (const auto [index, element] : enumerate(elements)) {
      SmallVector<int> picks;
      for (const unsigned lane : seq(pieceLanes_)) {
        picks.push_back(choice(first + lane) == index ? pieceLanes_ + lane : lane);
      }
      if (*max_element(picks) < static_cast<int>(pieceLanes_)) continue;
      Value* copies = CreateVectorSplat(pieceLanes_, element);
      piece = piece ? CreateShuffleVector(piece, copies, picks) : copies;
    }
    pieces.push_back(piece);
  }
  return concatenate(pieces);
}

/// Shuffles of mask registers would take several instructions for each lane.
Mask LaneBuilder::spreadBits(ArrayRef<Value*> flags, function_ref<unsigned(unsigned)> choice) {
  IntegerType* type = getIntNTy(lanes_);
  Value* bits = nullptr;
  for (const auto [index, flag] : enumerate(flags)) {
    APInt members(lanes_, 0);
    for (const unsigned lane : seq(lanes_)) members.setBitVal(lane, choice(lane) == index);
    Value* own = CreateAnd(CreateSExt(CreateFreeze(flag), type), members);
    bits = bits ? CreateOr(bits, own) : own;
  }
  return CreateBitCast(bits, maskType());
}

Constant* LaneBuilder::constants(Type* scalar, function_ref<uint64_t(unsigned)> value) {
  auto* element = cast<IntegerType>(wide(scalar)->getElementType());
  SmallVector<Constant*> elements;
  for (const unsigned lane : seq(lanes_)) {
    const uint64_t bits = scalar->isIntegerTy(1) ? -(value(lane) & 1) : value(lane);
    elements.push_back(getInt(APInt(64, bits).sextOrTrunc(element->getBitWidth())));
  }
  return ConstantVector::get(elements);
}

Value* LaneBuilder::slice(Value* vector, unsigned first, unsigned count) {
  if (count == lengthOf(vector)) return vector;
  return CreateShuffleVector(vector, createSequentialMask(first, count, 0));
}

Value* LaneBuilder::concatenate(ArrayRef<Value*> pieces) {
  return pieces.size() == 1 ? pieces[0] : concatenateVectors(*this, pieces);
}

// Lanes that are off hold garbage, which the freeze keeps from spreading as poison.
Mask LaneBuilder::toMask(Value* flags) {
  Value* mask = CreateSExt(flags, maskType());
  return isa<Constant>(mask) && !cast<Constant>(mask)->containsUndefOrPoisonElement()
             ? mask
             : CreateFreeze(mask);
}

Value* LaneBuilder::toFlags(Mask mask) {
  if (mask == nullptr) mask = allLanes();
  return maskElement_->isIntegerTy(1) ? mask : CreateIsNeg(mask);
}

Value* LaneBuilder::toBits(Mask mask) {
  Type* type = getIntNTy(std::max(lanes_, 32U));
  if (mask == nullptr) return ConstantInt::get(type, maskTrailingOnes<uint64_t>(lanes_));
  Value* bits = nullptr;
  for (unsigned first = 0; first < lanes_; first += pieceLanes_) {
    Value* piece = CreateBitCast(toFlags(slice(mask, first, pieceLanes_)), getIntNTy(pieceLanes_));
    piece = CreateZExt(piece, type);
    bits = bits ? CreateOr(bits, CreateShl(piece, first)) : piece;
  }
  return bits;
}

Mask LaneBuilder::maskFromBits(Value* bits) {
  Value* ownBit = constants(bits->getType(), [](unsigned lane) { return uint64_t{1} << lane; });
  return toMask(CreateIsNotNull(CreateAnd(splat(bits), ownBit)));
}

Mask LaneBuilder::both(Mask a, Mask b) { return a && b ? CreateAnd(a, b) : a ? a : b; }

Value* LaneBuilder::fold(Mask mask, Instruction::BinaryOps operation) {
  Value* folded = slice(mask, 0, pieceLanes_);
  for (unsigned first = pieceLanes_; first < lanes_; first += pieceLanes_) {
    folded = CreateBinOp(operation, folded, slice(mask, first, pieceLanes_));
  }
  return CreateBitCast(toFlags(folded), getIntNTy(pieceLanes_));
}

Value* LaneBuilder::any(Mask mask) {
  return mask ? CreateIsNotNull(fold(mask, Instruction::Or)) : getTrue();
}

Value* LaneBuilder::any(Mask mask, const LaneSet& among) {
  return mask ? CreateIsNotNull(CreateAnd(toBits(mask), among.to_ullong())) : getTrue();
}

Value* LaneBuilder::all(Mask mask) { return CreateIsNull(CreateNot(fold(mask, Instruction::And))); }

Value* LaneBuilder::blend(Mask mask, Value* on, Value* off) {
  return mask ? CreateSelect(toFlags(mask), on, off) : on;
}

BasicBlock* LaneBuilder::createBlock(const Twine& name) {
  return BasicBlock::Create(getContext(), name, &function_);
}

AllocaInst* LaneBuilder::createVariable(Type* type) { return allocate(function_, type); }

Value* LaneBuilder::branch(Value* condition, function_ref<Value*()> likely,
                           function_ref<Value*()> unlikely) {
  BasicBlock* arms[] = {createBlock(), createBlock()};
  BasicBlock* join = createBlock();
  CreateCondBr(CreateFreeze(condition), arms[0], arms[1],
               MDBuilder(getContext()).createBranchWeights(100, 1));
  Value* results[2] = {};
  for (const auto [index, arm] : enumerate(ArrayRef{likely, unlikely})) {
    SetInsertPoint(arms[index]);
    if (arm) results[index] = arm();
    arms[index] = CreateBr(join)->getParent();
  }
  SetInsertPoint(join);
  if (results[0] == nullptr) return nullptr;
  PHINode* merged = CreatePHI(results[0]->getType(), 2);
  for (const unsigned index : {0, 1}) merged->addIncoming(results[index], arms[index]);
  return merged;
}

AllocaInst* LaneBuilder::spill(Value* vector) {
  if (vector->getType()->isIntOrIntVectorTy(1)) {
    vector = CreateSExt(vector, vector->getType()->getWithNewBitWidth(8));
  }
  AllocaInst* memory = allocate(function_, vector->getType());
  CreateAlignedStore(vector, memory, memory->getAlign());
  return memory;
}

Value* LaneBuilder::forEachLane(Mask mask, ArrayRef<Value*> operands, Type* result, bool unroll,
                                function_ref<Value*(ArrayRef<Value*>)> body) {
  const auto isVector = [](Value* operand) { return operand->getType()->isVectorTy(); };
  SmallVector<Value*> scalars(operands);
  if (lanes_ == 1 || (mask == nullptr && unroll)) {
    Value* results = result ? PoisonValue::get(wide(result)) : nullptr;
    for (const unsigned lane : seq(lanes_)) {
      for (const auto [scalar, operand] : zip(scalars, operands)) {
        if (isVector(operand)) scalar = CreateExtractElement(operand, lane);
      }
      Value* value = body(scalars);
      if (result) results = CreateInsertElement(results, value, lane);
    }
    return results;
  }

  SmallVector<AllocaInst*> spills;
  for (Value* operand : operands) spills.push_back(isVector(operand) ? spill(operand) : nullptr);
  AllocaInst* results = result ? spill(Constant::getNullValue(wide(result))) : nullptr;
  Value* bits = toBits(mask);
  BasicBlock *before = GetInsertBlock(), *loop = createBlock("lane"), *after = createBlock();
  CreateCondBr(CreateIsNotNull(bits), loop, after);

  SetInsertPoint(loop);
  PHINode* left = CreatePHI(bits->getType(), 2);
  Value* lane = CreateBinaryIntrinsic(Intrinsic::cttz, left, getTrue());
  for (const auto [scalar, memory] : zip(scalars, spills)) {
    if (memory == nullptr) continue;
    Type* element = memory->getAllocatedType()->getScalarType();
    scalar = CreateLoad(element, CreateInBoundsGEP(element, memory, lane));
  }
  Value* value = body(scalars);
  if (result) CreateStore(value, CreateInBoundsGEP(result, results, lane));
  Value* rest = CreateAnd(left, CreateSub(left, ConstantInt::get(bits->getType(), 1)));
  left->addIncoming(bits, before);
  left->addIncoming(rest, GetInsertBlock());
  CreateCondBr(CreateIsNotNull(rest), loop, after);

  SetInsertPoint(after);
  return result ? CreateAlignedLoad(wide(result), results, results->getAlign()) : nullptr;
}

}  // namespace lockstep::simd
