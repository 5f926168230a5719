#include "jit/lower/warp_service.h"

#include <llvm/IR/Module.h>
#include "abi/services.h"

namespace lockstep::lower {

using namespace llvm;

CallInst* createWarpService(IRBuilderBase& builder, StringRef name, llvm::Type* result,
                            ArrayRef<Constant*> constants, ArrayRef<Value*> operands) {
  SmallVector<Value*> arguments(constants);
  append_range(arguments, operands);
  SmallVector<llvm::Type*> types;
  for (Value* argument : arguments) types.push_back(argument->getType());
  const FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      (abi::kWarpServicePrefix + name).str(), FunctionType::get(result, types, false));

  CallInst* call = builder.CreateCall(callee, arguments);
  call->setConvergent();
  call->setDoesNotThrow();
  call->setCannotMerge();
  // The attribute tells the constants from operands that only happen to be constant.
  for (const unsigned index : seq(constants.size())) call->addParamAttr(index, Attribute::InReg);
  return call;
}

bool isWarpService(const Value* value) {
  const auto* call = dyn_cast<CallInst>(value);
  return call != nullptr &&
         call->getCalledOperand()->getName().starts_with(abi::kWarpServicePrefix);
}

}  // namespace lockstep::lower
