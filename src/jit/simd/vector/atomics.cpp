#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "jit/lower/instructions/floats.h"
#include "jit/simd/vector/addresses.h"

namespace lockstep::simd {
namespace {

/// A GPU adds floats in global memory without subnormals, whatever the kernel's own mode.
bool flushes(const Access& access) {
  auto* update = dyn_cast<AtomicRMWInst>(access.instruction);
  return update && !access.isPrivate() && update->getOperation() == AtomicRMWInst::FAdd &&
         access.type->isFloatTy();
}

Value* flushed(LaneBuilder& builder, Value* real) {
  return lower::flushSubnormal({builder, real}, ptx::Type::F32).asFloat().value();
}

/// What memory holds after the operation, given what it held and the operands after the pointer.
Value* updated(LaneBuilder& builder, const Access& access, Value* old, ArrayRef<Value*> operands) {
  if (flushes(access)) {
    return flushed(builder,
                   builder.CreateFAdd(flushed(builder, old), flushed(builder, operands[0])));
  }
  if (auto* update = dyn_cast<AtomicRMWInst>(access.instruction)) {
    return buildAtomicRMWValue(update->getOperation(), builder, old, operands[0]);
  }
  return builder.CreateSelect(builder.CreateICmpEQ(old, operands[0]), operands[1], old);
}

/// Lets `change` work on a copy of what memory holds, which one compare-and-swap publishes.
Value* changeCopy(LaneBuilder& builder, const Access& access, Value* pointer,
                  function_ref<Value*(AllocaInst* copy)> change) {
  AllocaInst* copy = builder.createVariable(access.type);
  BasicBlock *attempt = builder.createBlock("attempt"), *done = builder.createBlock();
  builder.CreateBr(attempt);
  builder.SetInsertPoint(attempt);
  const Align align(access.bytes());
  Type* bits = builder.getIntNTy(access.bytes() * 8);
  LoadInst* seen = builder.CreateAlignedLoad(bits, pointer, align);
  builder.CreateStore(builder.CreateBitCast(seen, access.type), copy);
  Value* result = change(copy);
  Value* last = builder.CreateBitCast(builder.read(copy), bits);
  if (access.isPrivate()) {
    builder.CreateStore(last, pointer);
    builder.CreateBr(done);
  } else {
    constexpr auto kOrder = AtomicOrdering::SequentiallyConsistent;
    seen->setAtomic(AtomicOrdering::Monotonic);
    Value* swap = builder.CreateAtomicCmpXchg(pointer, seen, last, align, kOrder, kOrder);
    builder.CreateCondBr(builder.CreateExtractValue(swap, 1), done, attempt);
  }
  builder.SetInsertPoint(done);
  return result;
}

Value* updateCopy(LaneBuilder& builder, const Access& access, AllocaInst* copy,
                  ArrayRef<Value*> operands) {
  Value* old = builder.read(copy);
  builder.CreateStore(updated(builder, access, old, operands), copy);
  return old;
}

/// One lane's operation. Private memory belongs to this worker, and needs no lock.
Value* emitSingle(LaneBuilder& builder, const Access& access, Value* pointer,
                  ArrayRef<Value*> operands) {
  if (access.isPrivate()) {
    Value* old = describeAccess(builder.CreateLoad(access.type, pointer), access);
    describeAccess(builder.CreateStore(updated(builder, access, old, operands), pointer), access);
    return old;
  }
  if (flushes(access)) {
    return changeCopy(builder, access, pointer, [&](AllocaInst* copy) {
      return updateCopy(builder, access, copy, operands);
    });
  }
  const Align align(access.bytes());
  if (auto* update = dyn_cast<AtomicRMWInst>(access.instruction)) {
    return builder.CreateAtomicRMW(update->getOperation(), pointer, operands[0], align,
                                   update->getOrdering());
  }
  auto* swap = cast<AtomicCmpXchgInst>(access.instruction);
  return builder.CreateExtractValue(
      builder.CreateAtomicCmpXchg(pointer, operands[0], operands[1], align,
                                  swap->getSuccessOrdering(), swap->getFailureOrdering()),
      0);
}

/// All lanes' operands as one, if the order of the operations does not matter.
Value* combine(Chunk& chunk, AtomicRMWInst& update, Mask mask) {
  const auto reduce = [&](Intrinsic::ID reduction, const APInt& neutral) {
    LaneBuilder& builder = chunk.builder;
    Value* values = chunk.values.vector(update.getValOperand());
    return builder.CreateUnaryIntrinsic(
        reduction, builder.blend(mask, values, builder.splat(builder.getInt(neutral))));
  };
  const unsigned bits = update.getType()->getPrimitiveSizeInBits();
  switch (update.getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return reduce(Intrinsic::vector_reduce_add, APInt::getZero(bits));
    case AtomicRMWInst::And: return reduce(Intrinsic::vector_reduce_and, APInt::getAllOnes(bits));
    case AtomicRMWInst::Or: return reduce(Intrinsic::vector_reduce_or, APInt::getZero(bits));
    case AtomicRMWInst::Xor: return reduce(Intrinsic::vector_reduce_xor, APInt::getZero(bits));
    case AtomicRMWInst::Min:
      return reduce(Intrinsic::vector_reduce_smin, APInt::getSignedMaxValue(bits));
    case AtomicRMWInst::Max:
      return reduce(Intrinsic::vector_reduce_smax, APInt::getSignedMinValue(bits));
    case AtomicRMWInst::UMin: return reduce(Intrinsic::vector_reduce_umin, APInt::getAllOnes(bits));
    case AtomicRMWInst::UMax: return reduce(Intrinsic::vector_reduce_umax, APInt::getZero(bits));
    default: return nullptr;
  }
}

/// Lanes that share one address take their turns on one copy.
Value* emitInTurn(Chunk& chunk, const Access& access, Value* pointer, ArrayRef<Value*> operands,
                  Mask mask) {
  LaneBuilder& builder = chunk.builder;
  return changeCopy(builder, access, pointer, [&](AllocaInst* copy) {
    return builder.forEachLane(
        mask, operands, access.type, chunk.hasRoom,
        [&](ArrayRef<Value*> lane) { return updateCopy(builder, access, copy, lane); });
  });
}

}  // namespace

void emitAtomic(Chunk& chunk, const Access& access, Mask mask) {
  LaneBuilder& builder = chunk.builder;
  SmallVector<Value*, 3> operands;
  for (Value* operand : drop_begin(access.instruction->operand_values())) {
    operands.push_back(chunk.values.narrowest(operand));
  }

  const Shape shape = chunk.shapes.of(access.address);
  const bool isOneAddress = shape.isUniform() && !shape.assumesNoWrap;
  Value* results = nullptr;
  if (isOneAddress && builder.lanes() > 1 && chunk.allows(Optimisation::MergeAtomics)) {
    Value* pointer = hostPointer(chunk, access, chunk.values.lane(access.address, 0));
    auto* update = dyn_cast<AtomicRMWInst>(access.instruction);
    if (Value* total = update && update->use_empty() ? combine(chunk, *update, mask) : nullptr) {
      emitSingle(builder, access, pointer, total);
      return;
    }
    results = emitInTurn(chunk, access, pointer, operands, mask);
  } else {
    const Scattered places = scatter(chunk, access);
    operands.push_back(places.indices);
    results = builder.forEachLane(mask, operands, access.type, chunk.hasRoom && access.isPrivate(),
                                  [&](ArrayRef<Value*> lane) {
                                    return emitSingle(builder, access,
                                                      places.pointer(builder, lane.back()),
                                                      lane.drop_back());
                                  });
  }
  chunk.values.defineFromVector(access.instruction, results);
}

}  // namespace lockstep::simd
