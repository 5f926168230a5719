#include <llvm/IR/ConstantRange.h>

#include "jit/simd/thread/passes.h"

namespace lockstep::simd {
namespace {

void bound(CallInst& call, uint32_t limit) {
  if (limit == 1) {
    replace(&call, Constant::getNullValue(call.getType()));
  } else {
    call.addRangeRetAttr({APInt(32, 0), APInt(32, limit)});
  }
}

uint32_t gridLimit(const CallInst& call) {
  return constantOperand(call, 0) == 0 ? INT32_MAX : 65535;
}

}  // namespace

void specialise(Function& kernel, abi::Dim3 block) {
  for (CallInst* call : callsOf(kernel, Marker::BlockSize)) {
    replace(call, ConstantInt::get(call->getType(), block[constantOperand(*call, 0)]));
  }
  for (CallInst* call : callsOf(kernel, Marker::ThreadIndex)) {
    bound(*call, block[constantOperand(*call, 0)]);
  }
  for (CallInst* call : callsOf(kernel, Marker::LinearThread)) bound(*call, block.volume());
  for (CallInst* call : callsOf(kernel, Marker::BlockIndex)) bound(*call, gridLimit(*call));
  for (CallInst* call : callsOf(kernel, Marker::GridSize)) bound(*call, gridLimit(*call) + 1);
}

}  // namespace lockstep::simd
