#include <llvm/BinaryFormat/Dwarf.h>

#include "abi/services.h"
#include "tools/debug/code/passes.h"

namespace lockstep::debug {
namespace {

using lower::kAddressAttribute;

const DIType* withoutNames(const DIType* type) {
  const auto* derived = dyn_cast_or_null<DIDerivedType>(type);
  const bool isAlias =
      derived != nullptr &&
      is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type, dwarf::DW_TAG_volatile_type},
                   derived->getTag());
  return isAlias ? withoutNames(derived->getBaseType()) : type;
}

/// One bit for each of the first two 64-bit parts in which `type` has something other than floats.
unsigned integerParts(const DIType* type, uint64_t firstBit = 0) {
  type = withoutNames(type);
  if (type == nullptr || firstBit >= 128) return 0;
  const auto* composite = dyn_cast<DICompositeType>(type);
  if (composite == nullptr || composite->getTag() == dwarf::DW_TAG_enumeration_type) {
    const auto* basic = dyn_cast<DIBasicType>(type);
    if (basic != nullptr && basic->getEncoding() == dwarf::DW_ATE_float) return 0;
    return type->getSizeInBits() > 64 ? 3 : 1U << firstBit / 64;
  }
  unsigned parts = 0;
  if (composite->getTag() == dwarf::DW_TAG_array_type) {
    const DIType* element = withoutNames(composite->getBaseType());
    const uint64_t step = std::max<uint64_t>(element->getSizeInBits(), 8);
    for (uint64_t bit = 0; bit < std::min<uint64_t>(type->getSizeInBits(), 128); bit += step) {
      parts |= integerParts(element, firstBit + bit);
    }
  }
  for (const DINode* node : composite->getElements()) {
    const auto* member = dyn_cast<DIDerivedType>(node);
    if (member == nullptr || member->isStaticMember()) continue;
    parts |= integerParts(member->getBaseType(), firstBit + member->getOffsetInBits());
  }
  return parts;
}

/// The registers in which C++ returns `type`, or an array that LLVM returns in memory as C++ does.
Type* resultType(const DIType* type, Type* words, const DataLayout& layout) {
  if (words->isVoidTy()) return words;
  IRBuilder<> builder(words->getContext());
  const uint64_t count = divideCeil(layout.getTypeAllocSize(words), 8);
  constexpr uint64_t kTooManyForRegisters = 4;
  if (count > 2) return ArrayType::get(builder.getInt64Ty(), std::max(count, kTooManyForRegisters));
  const auto part = [&](unsigned index) {
    return (integerParts(type) >> index & 1) != 0 ? builder.getInt64Ty() : builder.getDoubleTy();
  };
  return count == 1 ? part(0) : StructType::get(part(0), part(1));
}

FunctionType* conventionalType(const Function& function) {
  FunctionType* words = function.getFunctionType();
  const DISubprogram* description = function.getSubprogram();
  if (description == nullptr || description->getType()->getTypeArray().size() == 0) return words;
  const auto types = description->getType()->getTypeArray();
  SmallVector<Type*> parameters(words->params());
  for (unsigned i = 0; i < parameters.size() && types.size() == parameters.size() + 1; ++i) {
    if (integerParts(types[i + 1]) == 0) parameters[i] = Type::getDoubleTy(words->getContext());
  }
  return FunctionType::get(resultType(types[0], words->getReturnType(), function.getDataLayout()),
                           parameters, false);
}

/// The same first bytes as another type.
Value* reinterpret(IRBuilder<>& builder, Value* value, Type* type) {
  if (value->getType() == type) return value;
  Function& function = *builder.GetInsertBlock()->getParent();
  const DataLayout& layout = function.getDataLayout();
  Type* larger = layout.getTypeAllocSize(type) > layout.getTypeAllocSize(value->getType())
                     ? type
                     : value->getType();
  auto* memory = new AllocaInst(larger, 0, nullptr, Align(8), "", function.getEntryBlock().begin());
  builder.CreateStore(value, memory);
  return builder.CreateLoad(type, memory);
}

void changeType(Function& old, FunctionType* type) {
  Function* function = Function::Create(type, old.getLinkage(), "", old.getParent());
  function->copyAttributesFrom(&old);
  function->takeName(&old);
  function->setSubprogram(old.getSubprogram());
  function->splice(function->begin(), &old);
  IRBuilder<> builder(&function->getEntryBlock(), function->getEntryBlock().begin());
  builder.SetCurrentDebugLocation({});
  for (auto [from, to] : zip(old.args(), function->args())) {
    from.replaceAllUsesWith(reinterpret(builder, &to, from.getType()));
  }
  for (BasicBlock& block : *function) {
    auto* exit = dyn_cast<ReturnInst>(block.getTerminator());
    if (exit == nullptr || exit->getReturnValue() == nullptr) continue;
    builder.SetInsertPoint(exit);
    exit->setOperand(0, reinterpret(builder, exit->getReturnValue(), type->getReturnType()));
  }
  for (User* user : to_vector(old.users())) {
    auto* call = cast<CallInst>(user);
    builder.SetInsertPoint(call);
    SmallVector<Value*> arguments;
    for (const auto [argument, parameter] : zip(call->args(), type->params())) {
      arguments.push_back(reinterpret(builder, argument, parameter));
    }
    simd::replace(call,
                  reinterpret(builder, builder.CreateCall(function, arguments), call->getType()));
  }
  old.eraseFromParent();
}

void resolve(CallInst& call) {
  BasicBlock* before = call.getParent();
  BasicBlock* after = before->splitBasicBlock(&call);
  before->back().eraseFromParent();
  IRBuilder<> builder(&call);
  PHINode* result = call.use_empty() ? nullptr : builder.CreatePHI(call.getType(), 0);
  const auto newBlock = [&] {
    return BasicBlock::Create(call.getContext(), "", call.getFunction(), after);
  };
  builder.SetInsertPoint(before);
  Value* address = builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty());
  SwitchInst* choice = builder.CreateSwitch(address, newBlock());

  builder.SetInsertPoint(choice->getDefaultDest());
  lower::createService(builder, "fault", builder.getVoidTy(),
                       {builder.getInt32(static_cast<uint32_t>(abi::Fault::BadFunctionPointer)),
                        lower::createMarker(builder, lower::Marker::LinearThread), address});
  builder.CreateUnreachable();
  for (Function* target : definitionsIn(*call.getModule())) {
    if (!target->hasFnAttribute(kAddressAttribute) ||
        target->getFunctionType() != call.getFunctionType()) {
      continue;
    }
    builder.SetInsertPoint(newBlock());
    choice->addCase(builder.getInt64(target->getFnAttributeAsParsedInteger(kAddressAttribute)),
                    builder.GetInsertBlock());
    Value* value = builder.CreateCall(target, to_vector_of<Value*>(call.args()));
    if (result != nullptr) result->addIncoming(value, builder.GetInsertBlock());
    builder.CreateBr(after);
  }
  simd::replace(&call, result);
}

}  // namespace

void resolveIndirectCalls(Module& module) {
  for (Function* function : definitionsIn(module)) {
    for (Instruction* instruction : to_vector(make_pointer_range(instructions(*function)))) {
      auto* call = dyn_cast<CallInst>(instruction);
      if (call != nullptr && call->getCalledFunction() == nullptr) resolve(*call);
    }
  }
}

void followCallingConvention(Module& module) {
  for (Function* function : definitionsIn(module)) {
    // gdb demangles this name where the function has no other.
    StringRef name = function->getName();
    if (name.consume_front("device._Z")) function->setName("_Z" + name.str());
    FunctionType* type = conventionalType(*function);
    if (type != function->getFunctionType()) changeType(*function, type);
  }
}

}  // namespace lockstep::debug
