#include "jit/simd/regions/thread_numbering.h"

namespace lockstep::simd {
namespace {

Value* threadIndex(IRBuilder<>& builder, unsigned axis) {
  return createMarker(builder, Marker::ThreadIndex, {builder.getInt32(axis)});
}

IRBuilder<> atEntry(Function& function) { return IRBuilder<>(&function.getEntryBlock().front()); }

}  // namespace

void numberThreadsInTiles(Function& function, abi::Dim3 block) {
  const auto calls = callsOf(function, Marker::LinearThread);
  if (calls.empty()) return;
  IRBuilder<> builder = atEntry(function);
  Value* linear = threadIndex(builder, 0);
  for (const unsigned axis : {1, 2}) {
    if (block[axis] == 1) continue;
    Value* pitch = builder.getInt32(axis == 1 ? block.x : block.x * block.y);
    linear = builder.CreateAdd(linear, builder.CreateMul(threadIndex(builder, axis), pitch));
  }
  for (CallInst* call : calls) replace(call, linear);
}

void numberThreadsInOneDimension(Function& function, abi::Dim3 block) {
  const auto indexCalls = callsOf(function, Marker::ThreadIndex);
  IRBuilder<> builder = atEntry(function);
  Value* linear = threadIndex(builder, 0);
  Value* indices[3];
  uint32_t pitch = 1;
  for (const unsigned axis : {0, 1, 2}) {
    Value*& index = indices[axis];
    index = pitch == 1 ? linear : builder.CreateUDiv(linear, builder.getInt32(pitch));
    pitch *= block[axis];
    if (pitch != block.volume()) index = builder.CreateURem(index, builder.getInt32(block[axis]));
  }
  for (CallInst* call : indexCalls) replace(call, indices[constantOperand(*call, 0)]);
  for (CallInst* call : callsOf(function, Marker::LinearThread)) replace(call, linear);
}

}  // namespace lockstep::simd
