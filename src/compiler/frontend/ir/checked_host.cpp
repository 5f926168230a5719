// The calls that --check adds to host code. runtime/checked_build.cpp defines their targets.
#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "abi/checked_build.h"
#include "abi/libraries.h"
#include "compiler/frontend/ir/checked_build.h"

namespace lockstep::compiler {
namespace {

using namespace llvm;
using abi::HostAccess;

/// How the names of functions begin with which threads wait for each other.
constexpr StringRef kSynchronisers[] = {"pthread_",
                                        "sem_",
                                        "omp_",
                                        "syscall",
                                        "write",
                                        "_ZNSt18condition_variable",
                                        "_ZNSt28__atomic_futex",
                                        "_ZNSt13__future_base"};

/// Where a copy's arguments are. -1 is a side that cannot be on the host.
struct CopyCall {
  StringRef name;
  int target, source;
  unsigned kind;
};
constexpr unsigned kCopiedBytes = 2;
constexpr CopyCall kCopyCalls[] = {{"cudaMemcpy", 0, 1, 3},
                                   {"cudaMemcpyAsync", 0, 1, 3},
                                   {"cudaMemcpyToSymbol", -1, 1, 4},
                                   {"cudaMemcpyToSymbolAsync", -1, 1, 4},
                                   {"cudaMemcpyFromSymbol", 0, -1, 4},
                                   {"cudaMemcpyFromSymbolAsync", 0, -1, 4}};

/// What the instrumentation must know of the whole module.
struct Facts {
  SmallPtrSet<const Value*, 8> deviceVariables;
  SmallPtrSet<const Function*, 8> statusForwarders;
};

/// "cudaMalloc", also for the template of that name. Empty for what is no call of the runtime
/// or of a library.
StringRef runtimeCallName(const Function& callee) {
  StringRef name = callee.getName();
  if (size_t length = 0; name.consume_front("_Z")) {
    name.consume_front("L");
    name = name.consumeInteger(10, length) ? "" : name.take_front(length);
  }
  const bool isOurs = name.starts_with("cuda") || abi::libraryOf(name) != nullptr;
  const bool fits =
      isOurs && callee.getReturnType()->isIntegerTy(32) && isLibraryCode(callee.getSubprogram());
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
  // A variable is none of CUDA's memory, but a copy may have put unwritten data there.
  const bool isUse = how == HostAccess::Use;
  if (address->getType() != builder.getPtrTy() ||
      (!isUse && isa<AllocaInst, Constant>(getUnderlyingObject(address))))
    return;
  callRuntime(builder, "__lockstepCheckAccess", builder.getVoidTy(),
              {address, builder.CreateZExt(bytes, builder.getInt64Ty()),
               builder.getInt32(static_cast<uint32_t>(how))});
}

void reportAccess(Instruction& at, Value* address, uint64_t bytes, HostAccess how) {
  reportAccess(at, address, ConstantInt::get(Type::getInt64Ty(at.getContext()), bytes), how);
}

void moveAfter(IRBuilder<>& builder, CallBase& call) {
  auto* invoke = dyn_cast<InvokeInst>(&call);
  builder.SetInsertPoint(
      invoke != nullptr
          ? &*SplitEdge(call.getParent(), invoke->getNormalDest())->getFirstInsertionPt()
          : call.getNextNode());
  builder.SetCurrentDebugLocation(call.getDebugLoc());
}

/// Whether a status is compared with cudaSuccess, here or in a function that it is given to.
bool isTestedForSuccess(const Value& status, bool looksIntoCalls = true) {
  return any_of(status.uses(), [&](const Use& use) {
    if (const auto* test = dyn_cast<ICmpInst>(use.getUser())) {
      const auto* other = dyn_cast<Constant>(test->getOperand(1 - use.getOperandNo()));
      return other != nullptr && other->isNullValue();
    }
    const auto* call = dyn_cast<CallBase>(use.getUser());
    const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    return looksIntoCalls && callee != nullptr && use.getOperandNo() < callee->arg_size() &&
           isTestedForSuccess(*callee->getArg(use.getOperandNo()), false);
  });
}

void reportResult(CallBase& call, StringRef name) {
  // 0: unread. 1: read. 2: read as if an error were no surprise.
  const uint32_t use = call.use_empty() ? 0 : isTestedForSuccess(call) ? 1 : 2;
  IRBuilder<> builder(&call);
  moveAfter(builder, call);
  callRuntime(builder, "__lockstepCheckResult", builder.getVoidTy(),
              {builder.CreateGlobalString(name), &call, builder.getInt32(use)});
}

/// Once, wherever its life begins.
void fillAsUnwritten(AllocaInst& variable) {
  constexpr StringRef kDone = "lockstep.filled";
  const auto bytes = variable.getAllocationSize(variable.getDataLayout());
  if (!bytes || variable.hasMetadata(kDone)) return;
  variable.setMetadata(kDone, MDNode::get(variable.getContext(), {}));
  SmallVector<Instruction*> starts;
  for (User* user : variable.users()) {
    auto* start = dyn_cast<IntrinsicInst>(user);
    if (start != nullptr && start->getIntrinsicID() == Intrinsic::lifetime_start)
      starts.push_back(start);
  }
  if (starts.empty()) starts.push_back(&variable);
  for (Instruction* start : starts) {
    while (isa<AllocaInst>(start->getNextNode())) start = start->getNextNode();
    IRBuilder<> builder(start->getNextNode());
    callRuntime(builder, "__lockstepCheckFresh", builder.getVoidTy(),
                {&variable, builder.getInt64(bytes->getFixedValue())});
  }
}

void reportFill(CallBase& call, StringRef name) {
  if (!name.starts_with("cudaMemset")) return;
  const unsigned value = name.contains("2D") ? 2 : 1;
  if (name.contains("3D") || call.arg_size() <= value ||
      !call.getArgOperand(value)->getType()->isIntegerTy(32))
    return;
  IRBuilder<> builder(&call);
  callRuntime(builder, "__lockstepCheckFill", builder.getVoidTy(), call.getArgOperand(value));
}

void reportBuffers(CallBase& call, StringRef name) {
  const auto* copy = std::ranges::find(kCopyCalls, name, &CopyCall::name);
  if (copy == std::end(kCopyCalls) || call.arg_size() <= copy->kind) return;
  IRBuilder<> builder(&call);
  for (const auto& [side, how] :
       {std::pair(copy->source, HostAccess::Read), std::pair(copy->target, HostAccess::Write)}) {
    if (side < 0) continue;
    Value* buffer = call.getArgOperand(side);
    if (auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(buffer));
        variable != nullptr && how == HostAccess::Read)
      fillAsUnwritten(*variable);
    uint64_t bytes = 0;
    if (!isa<AllocaInst, GlobalVariable>(getUnderlyingObject(buffer)) ||
        !getObjectSize(buffer, bytes, call.getDataLayout(), nullptr))
      bytes = UINT64_MAX;
    callRuntime(builder, "__lockstepCheckBuffer", builder.getVoidTy(),
                {buffer, call.getArgOperand(kCopiedBytes), builder.getInt64(bytes),
                 builder.getInt32(static_cast<uint32_t>(how)), call.getArgOperand(copy->kind)});
  }
}

void reportAllocation(CallBase& call) {
  IRBuilder<> builder(&call);
  const auto [size, count] = call.getFnAttr(Attribute::AllocSize).getAllocSizeArgs();
  Value* bytes = call.getArgOperand(size);
  if (count) bytes = builder.CreateMul(bytes, call.getArgOperand(*count));
  moveAfter(builder, call);
  callRuntime(builder, "__lockstepCheckAllocated", builder.getVoidTy(), {&call, bytes});
  if (!call.getCalledFunction()->getName().ends_with("alloc") ||
      call.getCalledFunction()->getName() == "malloc")
    callRuntime(builder, "__lockstepCheckFresh", builder.getVoidTy(), {&call, bytes});
}

void reportSynchronisation(Instruction& at) {
  IRBuilder<> builder(&at);
  callRuntime(builder, "__lockstepCheckSynchronise", builder.getVoidTy(), {});
}

void reportVariable(Instruction& at, Value* address, HostAccess how, const Facts& facts) {
  const Value* variable = getUnderlyingObject(address);
  if (!facts.deviceVariables.contains(variable)) return;
  IRBuilder<> builder(&at);
  callRuntime(builder, "__lockstepCheckVariable", builder.getVoidTy(),
              {builder.CreateGlobalString(variable->getName()),
               builder.getInt32(static_cast<uint32_t>(how))});
}

void instrumentCall(CallBase& call, const Facts& facts) {
  if (auto* fill = dyn_cast<MemIntrinsic>(&call)) {
    const auto report = [&](Value* address, HostAccess how) {
      reportVariable(call, address, how, facts);
      reportAccess(call, address, fill->getLength(), how);
    };
    if (auto* copy = dyn_cast<MemTransferInst>(fill))
      report(copy->getRawSource(), HostAccess::Read);
    return report(fill->getRawDest(), HostAccess::Write);
  }
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr || callee->isIntrinsic() || call.isMustTailCall()) return;
  const StringRef name = callee->getName();
  if (const StringRef shown = runtimeCallName(*callee); !shown.empty()) {
    reportBuffers(call, shown);
    reportFill(call, shown);
    reportResult(call, shown);
  } else if (facts.statusForwarders.contains(callee)) {
    if (call.use_empty()) reportResult(call, callee->getSubprogram()->getName());
  } else if ((name == "free" && call.arg_size() == 1) || name.starts_with("_ZdlPv") ||
             name.starts_with("_ZdaPv")) {
    IRBuilder<> builder(&call);
    const uint32_t family = name == "free" ? 0 : name.starts_with("_ZdlPv") ? 1 : 2;
    call.setArgOperand(0, callRuntime(builder, "__lockstepCheckFree", builder.getPtrTy(),
                                      {call.getArgOperand(0), builder.getInt32(family)}));
  } else if (is_contained({"malloc", "calloc", "realloc", "_Znwm", "_Znam"}, name)) {
    if (call.hasFnAttr(Attribute::AllocSize)) reportAllocation(call);
  } else if (callee->isDeclarationForLinker() && !name.starts_with("__cuda") &&
             !name.contains("__device_stub__")) {
    for (Value* argument : call.args()) reportAccess(call, argument, uint64_t{0}, HostAccess::Pass);
    if (any_of(kSynchronisers, [&](StringRef start) { return name.starts_with(start); }))
      reportSynchronisation(call);
  }
}

bool isOnlyCopied(const Value& value) {
  return all_of(value.uses(), [](const Use& use) {
    return isa<StoreInst>(use.getUser()) && use.getOperandNo() == 0;
  });
}

void instrument(Instruction& instruction, const Facts& facts) {
  if (auto* call = dyn_cast<CallBase>(&instruction)) return instrumentCall(*call, facts);
  const bool synchronises = instruction.isVolatile() || instruction.isAtomic();
  if (synchronises) reportSynchronisation(instruction);
  Value* address = getLoadStorePointerOperand(&instruction);
  if (address == nullptr) return;
  const HostAccess plain = isa<LoadInst>(instruction) ? HostAccess::Read : HostAccess::Write;
  reportVariable(instruction, address, plain, facts);
  const bool isUsed = plain == HostAccess::Read && !isOnlyCopied(instruction);
  reportAccess(instruction, address,
               instruction.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction)),
               synchronises ? HostAccess::Synchronise
               : isUsed     ? HostAccess::Use
                            : plain);
}

bool isOnlyReturned(const Value& status) {
  if (!status.hasOneUse()) return false;
  const User* user = status.user_back();
  return isa<ReturnInst>(user) ||
         (isa<PHINode>(user) && user->hasOneUse() && isa<ReturnInst>(user->user_back()));
}

/// A texture reference is a device variable too, but its settings are the host's.
bool belongsToDevice(const GlobalVariable& variable) {
  const auto* fields = dyn_cast<StructType>(variable.getValueType());
  return !variable.isConstant() &&
         !(fields != nullptr && fields->hasName() &&
           (fields->getName().contains("texture") || fields->getName().contains("surface")));
}

Facts factsOf(Module& module) {
  Facts facts;
  for (Function& callee : module) {
    const bool registers = callee.getName() == "__cudaRegisterVar";
    if (!registers && runtimeCallName(callee).empty()) continue;
    for (User* user : callee.users()) {
      const auto* call = dyn_cast<CallBase>(user);
      if (call == nullptr || call->getCalledFunction() != &callee) continue;
      if (registers) {
        const auto* variable = dyn_cast<GlobalVariable>(call->getArgOperand(1));
        if (variable != nullptr && belongsToDevice(*variable))
          facts.deviceVariables.insert(variable);
      } else if (isOnlyReturned(*call) && !isLibraryCode(call->getFunction()->getSubprogram())) {
        facts.statusForwarders.insert(call->getFunction());
      }
    }
  }
  return facts;
}

/// Afterwards a value that is stored but never read has no uses.
void promoteVariables(Function& function) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && isAllocaPromotable(variable)) variables.push_back(variable);
  }
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

}  // namespace

void instrumentHostCode(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("disable-tail-calls", "true");
    // A launch's stack must show which frame is the stub.
    if (function.getName().contains("__device_stub__")) function.addFnAttr(Attribute::NoInline);
    promoteVariables(function);
  }
  const Facts facts = factsOf(module);
  SmallVector<Instruction*> all;
  for (Function& function : module) append_range(all, make_pointer_range(instructions(function)));
  for (Instruction* instruction : all) instrument(*instruction, facts);
  FunctionCallee start =
      module.getOrInsertFunction("__lockstepCheckStart", Type::getVoidTy(module.getContext()));
  appendToGlobalCtors(module, cast<Function>(start.getCallee()), 100);
}

}  // namespace lockstep::compiler
