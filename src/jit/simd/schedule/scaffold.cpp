#include "jit/simd/schedule/scaffold.h"

#include <llvm/Transforms/Utils/Cloning.h>

namespace lockstep::simd {

void guardRegion(Function& region, function_ref<Value*(IRBuilder<>&)> isOn) {
  LLVMContext& context = region.getContext();
  BasicBlock* body = &region.getEntryBlock();
  IRBuilder<> builder(BasicBlock::Create(context, "guard", &region, body));
  BasicBlock* off = BasicBlock::Create(context, "off", &region);
  ReturnInst::Create(context, off);
  builder.CreateCondBr(isOn(builder), body, off);
}

Function* createEntryPoint(Module& module, const Twine& name, ArrayRef<Type*> parameters) {
  return Function::Create(
      FunctionType::get(Type::getVoidTy(module.getContext()), parameters, false),
      Function::InternalLinkage, name, module);
}

void countUp(IRBuilder<>& builder, unsigned step, unsigned end, function_ref<void(Value*)> body) {
  if (step >= end) return body(builder.getInt32(0));
  BasicBlock* before = builder.GetInsertBlock();
  auto* top = BasicBlock::Create(builder.getContext(), "chunk", before->getParent());
  builder.CreateBr(top);
  builder.SetInsertPoint(top);
  PHINode* index = builder.CreatePHI(builder.getInt32Ty(), 2);
  body(index);
  Value* next = builder.CreateAdd(index, builder.getInt32(step), "", true, true);
  index->addIncoming(builder.getInt32(0), before);
  index->addIncoming(next, builder.GetInsertBlock());
  auto* after = BasicBlock::Create(builder.getContext(), "", before->getParent());
  builder.CreateCondBr(builder.CreateICmpULT(next, builder.getInt32(end)), top, after);
  builder.SetInsertPoint(after);
}

void absorb(CallInst* call) {
  Function* callee = call->getCalledFunction();
  InlineFunctionInfo info;
  InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false);
  callee->eraseFromParent();
}

}  // namespace lockstep::simd
