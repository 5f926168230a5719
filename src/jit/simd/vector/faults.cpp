#include "jit/simd/vector/faults.h"

#include "abi/services.h"
#include "jit/simd/thread/passes.h"

namespace lockstep::simd {
namespace {

using abi::BlockContext;

/// Reports the first of the `faulty` lanes. No value need survive that call.
void faultIfAny(Chunk& chunk, const Access& access, abi::Fault kind, Mask faulty) {
  LaneBuilder& builder = chunk.builder;
  BasicBlock *fault = builder.createBlock("fault"), *after = builder.createBlock();
  builder.CreateCondBr(builder.any(faulty), fault, after);
  builder.SetInsertPoint(fault);

  const abi::Dim3 block = chunk.layout.block;
  const auto first = [&](unsigned axis) { return chunk.output.getArg(kFirstThread + axis); };
  Value* row = builder.CreateAdd(builder.CreateMul(first(2), builder.getInt32(block.y)), first(1));
  Value* start = builder.CreateAdd(builder.CreateMul(row, builder.getInt32(block.x)), first(0));
  Value* distances = builder.constants(start->getType(), [&](unsigned lane) {
    return chunk.layout.coordinate(lane, 0) + chunk.layout.coordinate(lane, 1) * block.x;
  });
  Value* lane =
      builder.CreateBinaryIntrinsic(Intrinsic::cttz, builder.toBits(faulty), builder.getTrue());
  const auto ofLane = [&](Value* vector) {
    Type* element = vector->getType()->getScalarType();
    return builder.CreateLoad(element, builder.CreateGEP(element, builder.spill(vector), lane));
  };
  callService(
      builder, (Twine(abi::kServicePrefix) + "fault").str(), builder.getVoidTy(),
      {chunk.output.getArg(kContext), builder.getInt32(static_cast<uint32_t>(kind)),
       builder.CreateAdd(start, ofLane(distances)),
       builder.CreateZExt(ofLane(chunk.values.vector(access.address)), builder.getInt64Ty())});
  builder.CreateUnreachable();
  builder.SetInsertPoint(after);
}

void checkAlignment(Chunk& chunk, const Access& access, Mask mask) {
  LaneBuilder& builder = chunk.builder;
  const uint64_t lowBits = access.align.value() - 1;
  const auto misalignedLanes = [&] {
    Value* low = builder.CreateTrunc(chunk.values.vector(access.address),
                                     builder.wide(builder.getInt32Ty()));
    return builder.both(mask,
                        builder.toMask(builder.CreateIsNotNull(builder.CreateAnd(low, lowBits))));
  };

  const Shape shape = chunk.shapes.of(access.address);
  Value* isSuspect = nullptr;
  if (!shape.isVarying() && all_of(seq(builder.lanes()), [&](unsigned lane) {
        return (shape.offset(lane) & lowBits) == 0;
      })) {
    Value* bits = Constant::getNullValue(access.address->getType());
    for (const unsigned leader : shape.leaders()) {
      bits = builder.CreateOr(chunk.values.lane(access.address, leader), bits);
    }
    isSuspect = builder.CreateIsNotNull(builder.CreateAnd(bits, lowBits));
  } else {
    isSuspect = builder.any(misalignedLanes());
  }

  builder.branch(builder.CreateNot(isSuspect), nullptr, [&] {
    faultIfAny(chunk, access, abi::Fault::Misaligned, misalignedLanes());
    return nullptr;
  });
}

/// The padding after shared memory is readable, for the lanes that are off.
void checkSharedLimit(Chunk& chunk, const Access& access, Mask mask) {
  LaneBuilder& builder = chunk.builder;
  Value* limit = chunk.contextField(builder.getInt32Ty(), offsetof(BlockContext, sharedLimit));
  const auto strayLanes = [&] {
    Value* addresses = chunk.values.vector(access.address);
    return builder.both(mask,
                        builder.toMask(builder.CreateICmpSGE(addresses, builder.splat(limit))));
  };
  const Shape shape = chunk.shapes.of(access.address);
  if (shape.isVarying()) return faultIfAny(chunk, access, abi::Fault::PastShared, strayLanes());
  int64_t reach = 0;
  for (const unsigned lane : seq(builder.lanes())) reach = std::max(reach, shape.offset(lane));
  Value* lastStart =
      builder.CreateSub(limit, builder.getInt32(std::min<int64_t>(reach, INT32_MAX)));
  Value* isClear = builder.getTrue();
  for (const unsigned leader : shape.leaders()) {
    isClear = builder.CreateAnd(
        builder.CreateICmpSLT(chunk.values.lane(access.address, leader), lastStart), isClear);
  }
  builder.branch(isClear, nullptr, [&] {
    faultIfAny(chunk, access, abi::Fault::PastShared, strayLanes());
    return nullptr;
  });
}

/// As for __ldg, whose address must be global.
void checkIsGlobal(Chunk& chunk, const Access& access, Mask mask) {
  LaneBuilder& builder = chunk.builder;
  const auto field = [&](size_t offset) {
    return builder.splat(chunk.contextField(builder.getInt64Ty(), offset));
  };
  Value* places = builder.CreateAdd(chunk.values.vector(access.address),
                                    field(offsetof(BlockContext, storageOffset)));
  const auto isWithin = [&](size_t start, Value* bytes) {
    return builder.CreateICmpULT(builder.CreateSub(places, field(start)), builder.splat(bytes));
  };
  Value* sharedBytes =
      chunk.contextField(builder.getInt32Ty(), offsetof(BlockContext, sharedLimit));
  Value* isPrivate = builder.CreateOr(
      isWithin(offsetof(BlockContext, shared),
               builder.CreateZExt(sharedBytes, builder.getInt64Ty())),
      isWithin(offsetof(BlockContext, frame), builder.getInt64(chunk.compilation.frameBytes)));
  faultIfAny(chunk, access, abi::Fault::NotGlobal, builder.both(mask, builder.toMask(isPrivate)));
}

}  // namespace

void checkAccess(Chunk& chunk, const Access& access, Mask mask) {
  if (needsAlignmentCheck(*access.instruction)) checkAlignment(chunk, access, mask);
  if (!needsSpaceCheck(*access.instruction)) return;
  (access.space == Space::Shared ? checkSharedLimit : checkIsGlobal)(chunk, access, mask);
}

}  // namespace lockstep::simd
