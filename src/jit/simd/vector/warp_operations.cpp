// A region with any of these has one warp to a chunk, so its lanes have met already.
#include "jit/simd/vector/chunk.h"
#include "support/error.h"

namespace lockstep::simd {
namespace {

using abi::kWarpSize;
using abi::Reduction;

Value* shuffle(Chunk& chunk, Value* value, Value* source) {
  LaneBuilder& builder = chunk.builder;
  Value* values = builder.CreateFreeze(chunk.values.vector(value));
  const Shape sources = chunk.shapes.of(source);
  if (sources.isConstant()) {
    return builder.CreateShuffleVector(values, map_to_vector(seq(kWarpSize), [&](unsigned lane) {
                                         return static_cast<int>(sources.low(lane) % kWarpSize);
                                       }));
  }
  AllocaInst* memory = builder.spill(values);
  Value* lanes =
      builder.CreateAnd(builder.CreateFreeze(chunk.values.narrowest(source)), kWarpSize - 1);
  Value* places = builder.CreateGEP(value->getType(), memory, lanes);
  if (places->getType()->isVectorTy())
    return builder.CreateMaskedGather(values->getType(), places, Align(4));
  return builder.splat(builder.CreateLoad(value->getType(), places));
}

/// For each lane, the lanes whose value equals its own.
Value* matches(LaneBuilder& builder, Value* values) {
  values = builder.CreateFreeze(values);
  return builder.forEachLane(
      nullptr, {values}, builder.getInt32Ty(), false, [&](ArrayRef<Value*> own) {
        return builder.toBits(builder.toMask(builder.CreateICmpEQ(values, builder.splat(own[0]))));
      });
}

Value* reduce(LaneBuilder& builder, Reduction reduction, Value* values, Value* members) {
  const auto over = [&](Intrinsic::ID operation, uint32_t neutral) {
    return builder.CreateUnaryIntrinsic(operation,
                                        builder.blend(builder.maskFromBits(members), values,
                                                      builder.splat(builder.getInt32(neutral))));
  };
  switch (reduction) {
    case Reduction::Add: return over(Intrinsic::vector_reduce_add, 0);
    case Reduction::MinSigned: return over(Intrinsic::vector_reduce_smin, INT32_MAX);
    case Reduction::MaxSigned: return over(Intrinsic::vector_reduce_smax, 1U << 31);
    case Reduction::MinUnsigned: return over(Intrinsic::vector_reduce_umin, UINT32_MAX);
    case Reduction::MaxUnsigned: return over(Intrinsic::vector_reduce_umax, 0);
    case Reduction::And: return over(Intrinsic::vector_reduce_and, UINT32_MAX);
    case Reduction::Or: return over(Intrinsic::vector_reduce_or, 0);
    case Reduction::Xor: return over(Intrinsic::vector_reduce_xor, 0);
  }
  throw InternalError("unknown reduction");
}

/// The result as a vector, or as a scalar if all lanes get the same.
Value* resultOf(Chunk& chunk, CallInst& call, Marker marker, Mask mask) {
  LaneBuilder& builder = chunk.builder;
  const auto operand = [&](unsigned index) {
    return chunk.values.vector(call.getArgOperand(index));
  };
  const auto amongMembers = [&](Value* lanes) {
    Value* members = chunk.values.narrowest(call.getArgOperand(0));
    if (members->getType() == lanes->getType()) return builder.CreateAnd(members, lanes);
    return members->getType()->isVectorTy() ? builder.CreateAnd(members, builder.splat(lanes))
                                            : builder.CreateAnd(builder.splat(members), lanes);
  };
  switch (marker) {
    case Marker::ActiveLanes: return builder.toBits(mask);
    case Marker::Peek: return shuffle(chunk, call.getArgOperand(0), call.getArgOperand(1));
    case Marker::Shuffle: return shuffle(chunk, call.getArgOperand(1), call.getArgOperand(2));
    case Marker::Ballot: return amongMembers(builder.toBits(builder.both(mask, operand(1))));
    case Marker::Match: {
      Value* equal = matches(builder, operand(1));
      return amongMembers(builder.CreateAnd(equal, builder.splat(builder.toBits(mask))));
    }
    case Marker::Reduce: {
      Value* values = operand(1);
      Value* members = amongMembers(builder.toBits(mask));
      const auto reduceOver = [&](ArrayRef<Value*> lanes) {
        return reduce(builder, static_cast<Reduction>(constantOperand(call, 2)), values, lanes[0]);
      };
      if (!members->getType()->isVectorTy()) return reduceOver(members);
      return builder.forEachLane(mask, {members}, call.getType(), false, reduceOver);
    }
    default:
      throw InternalError("a marker is left over: " + call.getCalledFunction()->getName().str());
  }
}

}  // namespace

void emitWarpOperation(Chunk& chunk, CallInst& call, Marker marker, Mask mask) {
  if (marker == Marker::WarpSync || marker == Marker::Sleep) return;
  Value* result = resultOf(chunk, call, marker, mask);
  if (result->getType()->isVectorTy()) {
    chunk.values.defineFromVector(&call, result);
  } else {
    chunk.values.define(&call,
                        {chunk.shapes.isUniform(&call) ? result : chunk.builder.splat(result)});
  }
}

}  // namespace lockstep::simd
