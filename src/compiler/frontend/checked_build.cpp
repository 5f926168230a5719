#include "compiler/frontend/checked_build.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "abi/checked_build.h"

namespace lockstep::compiler {
namespace {

using namespace llvm;
using abi::HostAccess;

constexpr uint64_t kWidestAccess = 16;
constexpr uint64_t kMaxBytesInRegisters = 128;

bool isLibraryCode(const DIScope* scope) {
  return scope == nullptr || abi::isLibraryFile("/" + scope->getFilename().str());
}

SmallVector<Instruction*> instructionsOf(Function& function) {
  return to_vector(make_pointer_range(instructions(function)));
}

CallInst* mark(IRBuilder<>& builder, StringRef kind, uint64_t bytes, StringRef variable,
               Value* value) {
  std::string name = (kind + Twine(bytes) + "_").str();
  copy_if(variable, std::back_inserter(name), [](char c) { return isAlnum(c) || c == '_'; });
  const bool isPure = kind == StringRef(abi::kUnwrittenMark);
  CallInst* call = builder.CreateCall(
      InlineAsm::get(
          FunctionType::get(value->getType(), value->getType(), false),
          "{ .reg .b64 " + name + "; mov.b64 " + name + ", $1; mov.b64 $0, " + name + "; }", "=l,l",
          !isPure),
      value);
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  if (isPure) call->setDoesNotAccessMemory();
  return call;
}

bool holdsArray(const Type* type) {
  return type->isArrayTy() || any_of(type->subtypes(), holdsArray);
}

/// The struct may be packed.
void fillFields(IRBuilder<>& builder, Type* type, Value* address, Value* bits) {
  if (auto* fields = dyn_cast<StructType>(type)) {
    for (const auto [index, field] : enumerate(fields->elements())) {
      fillFields(builder, field, builder.CreateStructGEP(type, address, index), bits);
    }
  } else if (type->isPointerTy()) {
    builder.CreateAlignedStore(builder.CreateIntToPtr(bits, type), address, Align(1));
  } else {
    Value* sized =
        builder.CreateZExtOrTrunc(bits, builder.getIntNTy(type->getPrimitiveSizeInBits()));
    builder.CreateAlignedStore(builder.CreateBitCast(sized, type), address, Align(1));
  }
}

/// An array stays in memory, because its address passes through the mark. Other variables go to
/// registers, where the mark is their value until they are written.
void markVariable(AllocaInst& variable) {
  const StringRef name = variable.getName();
  // Parameters and temporaries have names like n.addr and ref.tmp; printf's arguments are a struct.
  const auto* fields = dyn_cast<StructType>(variable.getAllocatedType());
  if (!variable.isStaticAlloca() || name.empty() || name.contains('.') || name == "retval" ||
      (fields != nullptr && fields->hasName() && fields->getName().starts_with("printf_args"))) {
    return;
  }
  const uint64_t bytes = variable.getAllocationSize(variable.getDataLayout())->getFixedValue();
  IRBuilder<> builder(variable.getParent(), variable.getParent()->getFirstNonPHIOrDbgOrAlloca());
  DISubprogram* scope = variable.getFunction()->getSubprogram();
  builder.SetCurrentDebugLocation(DILocation::get(scope->getContext(), scope->getLine(), 0, scope));
  if (holdsArray(variable.getAllocatedType()) || bytes > kMaxBytesInRegisters) {
    CallInst* marked = mark(builder, abi::kLocalArrayMark, bytes, name, &variable);
    variable.replaceUsesWithIf(marked, [&](Use& use) {
      return use.getUser() != marked && !cast<Instruction>(use.getUser())->isLifetimeStartOrEnd();
    });
  } else {
    fillFields(builder, variable.getAllocatedType(), &variable,
               mark(builder, abi::kUnwrittenMark, bytes, name, builder.getInt64(0)));
  }
}

/// An optimised build copies a float4 with one instruction, and this build with four.
void markAlignment(MemTransferInst& copy) {
  IRBuilder<> builder(&copy);
  for (const auto& [address, alignment] : {std::pair(copy.getRawSource(), copy.getSourceAlign()),
                                           std::pair(copy.getRawDest(), copy.getDestAlign())}) {
    const uint64_t bytes = std::min(alignment.valueOrOne().value(), kWidestAccess);
    if (bytes >= 4 && isa<LoadInst, CallInst>(getUnderlyingObject(address)) &&
        address->getType() == builder.getPtrTy()) {
      mark(builder, abi::kAlignedMark, bytes, "", address);
    }
  }
}

/// "cudaMalloc", also for the template of that name. Empty for what is no runtime call.
StringRef runtimeCallName(const Function& callee) {
  StringRef name = callee.getName();
  if (size_t length = 0; name.consume_front("_Z")) {
    name.consume_front("L");
    name = name.consumeInteger(10, length) ? "" : name.take_front(length);
  }
  const bool fits = name.starts_with("cuda") && callee.getReturnType()->isIntegerTy(32) &&
                    isLibraryCode(callee.getSubprogram());
  return fits ? name : "";
}

Value* callRuntime(IRBuilder<>& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  CallInst* call = builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                          name, FunctionType::get(result, types, false)),
                                      arguments);
  call->setDoesNotThrow();
  call->setCannotMerge();
  return call;
}

void reportAccess(Instruction& at, Value* address, Value* bytes, HostAccess how) {
  IRBuilder<> builder(&at);
  if (address->getType() != builder.getPtrTy() ||
      isa<AllocaInst, Constant>(getUnderlyingObject(address))) {
    return;
  }
  callRuntime(builder, "__lockstepCheckAccess", builder.getVoidTy(),
              {address, builder.CreateZExt(bytes, builder.getInt64Ty()),
               builder.getInt32(static_cast<uint32_t>(how))});
}

void reportAccess(Instruction& at, Value* address, uint64_t bytes, HostAccess how) {
  reportAccess(at, address, ConstantInt::get(Type::getInt64Ty(at.getContext()), bytes), how);
}

void reportResult(CallBase& call, StringRef name) {
  const bool isRead = !call.use_empty();
  auto* invoke = dyn_cast<InvokeInst>(&call);
  IRBuilder<> builder(
      invoke != nullptr
          ? &*SplitEdge(call.getParent(), invoke->getNormalDest())->getFirstInsertionPt()
          : call.getNextNode());
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  callRuntime(builder, "__lockstepCheckResult", builder.getVoidTy(),
              {builder.CreateGlobalString(name), &call, builder.getInt32(isRead ? 1 : 0)});
}

void instrumentCall(CallBase& call) {
  if (auto* fill = dyn_cast<MemIntrinsic>(&call)) {
    if (auto* copy = dyn_cast<MemTransferInst>(fill)) {
      reportAccess(call, copy->getRawSource(), copy->getLength(), HostAccess::Read);
    }
    return reportAccess(call, fill->getRawDest(), fill->getLength(), HostAccess::Write);
  }
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr || callee->isIntrinsic() || call.isMustTailCall()) return;
  const StringRef name = callee->getName();
  if (const StringRef shown = runtimeCallName(*callee); !shown.empty()) {
    reportResult(call, shown);
  } else if ((name == "free" && call.arg_size() == 1) || name.starts_with("_ZdlPv") ||
             name.starts_with("_ZdaPv")) {
    IRBuilder<> builder(&call);
    call.setArgOperand(
        0, callRuntime(builder, "__lockstepCheckFree", builder.getPtrTy(), call.getArgOperand(0)));
  } else if (callee->isDeclarationForLinker() && !name.starts_with("__cuda") &&
             !name.contains("__device_stub__")) {
    for (Value* argument : call.args()) reportAccess(call, argument, uint64_t{0}, HostAccess::Pass);
  }
}

/// Afterwards a status that is stored but never read has no uses.
void promoteStatuses(Function& function) {
  SmallVector<AllocaInst*> statuses;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && variable->getAllocatedType()->isIntegerTy(32) &&
        isAllocaPromotable(variable)) {
      statuses.push_back(variable);
    }
  }
  DominatorTree dominators(function);
  PromoteMemToReg(statuses, dominators);
}

}  // namespace

void markDeviceCode(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (function.getCallingConv() != CallingConv::PTX_Kernel) {
      function.removeFnAttr(Attribute::OptimizeNone);
      function.removeFnAttr(Attribute::NoInline);
      function.addFnAttr(Attribute::AlwaysInline);
    }
    if (isLibraryCode(function.getSubprogram())) continue;
    const auto all = instructionsOf(function);
    for (Instruction* instruction : all) {
      if (auto* copy = dyn_cast<MemTransferInst>(instruction)) markAlignment(*copy);
    }
    for (Instruction* instruction : all) {
      if (auto* variable = dyn_cast<AllocaInst>(instruction)) markVariable(*variable);
    }
  }
}

void blameCallers(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      DILocation* place = instruction.getDebugLoc();
      // CUB computes with unwritten data on purpose, so the checker must know its lines.
      while (place != nullptr && isLibraryCode(place->getScope()) &&
             !place->getFilename().contains("/cub/")) {
        place = place->getInlinedAt();
      }
      if (place != nullptr) instruction.setDebugLoc(place);
    }
  }
}

void instrumentHostCode(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("disable-tail-calls", "true");
    promoteStatuses(function);
    for (Instruction* instruction : instructionsOf(function)) {
      if (auto* call = dyn_cast<CallBase>(instruction)) {
        instrumentCall(*call);
      } else if (Value* address = getLoadStorePointerOperand(instruction)) {
        const bool synchronises = instruction->isVolatile() || instruction->isAtomic();
        const HostAccess plain = isa<LoadInst>(instruction) ? HostAccess::Read : HostAccess::Write;
        reportAccess(*instruction, address,
                     module.getDataLayout().getTypeStoreSize(getLoadStoreType(instruction)),
                     synchronises ? HostAccess::Synchronise : plain);
      }
    }
  }
  FunctionCallee start =
      module.getOrInsertFunction("__lockstepCheckStart", Type::getVoidTy(module.getContext()));
  appendToGlobalCtors(module, cast<Function>(start.getCallee()), 100);
}

}  // namespace lockstep::compiler
