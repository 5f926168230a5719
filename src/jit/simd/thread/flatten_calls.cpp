// Lanes that recurse to different depths, or call different functions through one pointer, cannot
// share the CPU's stack. So each thread gets a stack in its local memory, and all functions move
// into the kernel: a call stores the number of its return point and jumps, and a return switches on
// that number. What results is ordinary, if tangled, control flow.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include "abi/services.h"
#include "jit/simd/analysis/liveness.h"
#include "jit/simd/llvm_passes.h"
#include "jit/simd/thread/passes.h"
#include "support/language.h"

namespace lockstep::simd {
namespace {

constexpr Align kFrameAlignment = Align::Constant<16>();
/// Our frames hold more than a GPU's, which keeps values in registers across calls.
constexpr uint32_t kStackAllowance = 4;

struct Routine {
  SmallVector<CallInst*> calls;  ///< Each ends its block.
  SmallVector<AllocaInst*> parameters;
  AllocaInst* result = nullptr;
  BasicBlock* entry = nullptr;
  SwitchInst* returnSwitch = nullptr;
};

bool callsDeviceFunction(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && (!call->getCalledFunction() || !call->getCalledFunction()->isDeclaration());
}

SmallVector<Function*> targetsOf(CallInst& call) {
  if (Function* callee = call.getCalledFunction()) return {callee};
  SmallVector<Function*> targets;
  for (Function& function : *call.getModule()) {
    if (function.hasFnAttribute(lower::kAddressAttribute) && !function.isDeclaration() &&
        function.getFunctionType() == call.getFunctionType()) {
      targets.push_back(&function);
    }
  }
  return targets;
}

/// Makes a variable hold its storedType(), so that it can move to memory.
AllocaInst* inWholeBytes(AllocaInst* variable) {
  Type *type = variable->getAllocatedType(), *stored = storedType(type);
  if (stored == type) return variable;
  variable->setAllocatedType(stored);
  variable->setAlignment(Align(stored->getIntegerBitWidth() / 8));
  for (User* user : to_vector(variable->users())) {
    IRBuilder<> builder(cast<Instruction>(user));
    if (auto* store = dyn_cast<StoreInst>(user)) {
      builder.CreateStore(builder.CreateZExt(store->getValueOperand(), stored), variable);
      store->eraseFromParent();
    } else {
      replace(cast<Instruction>(user),
              builder.CreateTrunc(builder.CreateLoad(stored, variable), type));
    }
  }
  return variable;
}

class Flattener {
 public:
  Flattener(Function& kernel, Compilation& compilation)
      : kernel_(kernel), compilation_(compilation), builder_(kernel.getContext()) {}

  uint32_t run() {
    discover(kernel_);
    const bool hasCalls = !routines_[&kernel_].calls.empty();
    stackTop_ = createVariable(builder_.getInt32Ty());
    returnPoint_ = createVariable(builder_.getInt32Ty());
    for (auto& [function, routine] : routines_) prepare(*function, routine);
    for (auto& [function, routine] : routines_) {
      if (function != &kernel_) kernel_.splice(kernel_.end(), function);
    }
    for (auto& [function, routine] : routines_) {
      for (CallInst* call : routine.calls) replaceCall(*call);
    }

    const uint32_t stackBytes = hasCalls ? compilation_.variant.stackBytes * kStackAllowance : 0;
    const uint32_t localBytes = allFrames_ + alignTo(stackBytes, kFrameAlignment);
    for (CallInst* call : callsOf(kernel_, Marker::LocalBytes)) {
      replace(call, builder_.getInt32(localBytes));
    }
    if (hasCalls)
      promoteRegisters(kernel_);
    else
      runLlvmPasses(kernel_, "mem2reg");
    return localBytes;
  }

 private:
  void discover(Function& function) {
    if (!routines_.try_emplace(&function).second) return;
    SmallVector<CallInst*> calls;
    for (Instruction& instruction : instructions(function)) {
      if (callsDeviceFunction(instruction)) calls.push_back(cast<CallInst>(&instruction));
    }
    routines_[&function].calls = calls;
    for (CallInst* call : calls) {
      compilation_.explain(tr("the call at {0} needs a stack for each thread", placeOf(*call)));
      for (Function* target : targetsOf(*call)) discover(*target);
    }
  }

  AllocaInst* createVariable(Type* type) {
    return new AllocaInst(type, 0, "", kernel_.getEntryBlock().begin());
  }

  Value* load(AllocaInst* variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  void moveStackTop(int64_t bytes) {
    builder_.CreateStore(builder_.CreateAdd(load(stackTop_), builder_.getInt32(bytes)), stackTop_);
  }

  BasicBlock* createFault(Function& function, abi::Fault fault, Value* address) {
    const IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(BasicBlock::Create(kernel_.getContext(), "fault", &function));
    lower::createService(builder_, "fault", builder_.getVoidTy(),
                         {builder_.getInt32(static_cast<uint32_t>(fault)),
                          createMarker(builder_, Marker::LinearThread), address});
    return builder_.CreateUnreachable()->getParent();
  }

  /// Makes the function talk to its callers through variables, and keep in its frame whatever must
  /// survive a call.
  void prepare(Function& function, Routine& routine) {
    const bool isKernel = &function == &kernel_;
    BasicBlock& first = function.getEntryBlock();
    BasicBlock* body = first.splitBasicBlock(first.getFirstNonPHIOrDbgOrAlloca());
    if (!isKernel) takeArguments(function, routine, *body);

    SmallVector<AllocaInst*> frame = spillAcrossCalls(function, routine);
    for (Instruction& instruction : instructions(function)) {
      auto* variable = dyn_cast<AllocaInst>(&instruction);
      if (variable && Space{variable->getAddressSpace()} == Space::Local) frame.push_back(variable);
    }
    const uint32_t frameBytes = layOutFrame(frame, isKernel);
    allFrames_ += frameBytes;

    routine.entry = &first;
    builder_.SetInsertPoint(first.getTerminator());
    if (isKernel) {
      builder_.CreateStore(builder_.getInt32(frameBytes), stackTop_);
      return;
    }
    moveStackTop(frameBytes);
    builder_.SetCurrentDebugLocation(body->getTerminator()->getDebugLoc());
    builder_.CreateCondBr(
        builder_.CreateICmpUGT(load(stackTop_), createMarker(builder_, Marker::LocalBytes)),
        createFault(function, abi::Fault::StackOverflow, builder_.getInt64(0)), body);
    first.back().eraseFromParent();
    builder_.SetInsertPoint(routine.returnSwitch);
    moveStackTop(-int64_t{frameBytes});
  }

  void takeArguments(Function& function, Routine& routine, BasicBlock& body) {
    builder_.SetInsertPoint(body.begin());
    Value* returnPoint = load(returnPoint_);
    for (Argument& argument : function.args()) {
      routine.parameters.push_back(createVariable(argument.getType()));
      argument.replaceAllUsesWith(load(routine.parameters.back()));
    }
    if (!function.getReturnType()->isVoidTy()) {
      routine.result = createVariable(function.getReturnType());
    }

    auto* leave = BasicBlock::Create(function.getContext(), "return", &function);
    for (BasicBlock& block : function) {
      auto* exit = dyn_cast_or_null<ReturnInst>(block.getTerminator());
      if (exit == nullptr) continue;
      builder_.SetInsertPoint(exit);
      if (routine.result) builder_.CreateStore(exit->getReturnValue(), routine.result);
      builder_.CreateBr(leave);
      exit->eraseFromParent();
    }
    builder_.SetInsertPoint(leave);
    routine.returnSwitch = builder_.CreateSwitch(
        returnPoint, createFault(function, abi::Fault::StackOverflow, builder_.getInt64(0)));
  }

  static SmallVector<AllocaInst*> spillAcrossCalls(Function& function, const Routine& routine) {
    if (routine.calls.empty()) return {};
    for (CallInst* call : routine.calls) call->getParent()->splitBasicBlock(call->getNextNode());
    LiveValues live = findLiveValues(function);
    SetVector<Instruction*> survivors;
    for (CallInst* call : routine.calls) {
      for (Instruction* value : live[call->getParent()->getSingleSuccessor()]) {
        if (value != call && !isa<AllocaInst>(value)) survivors.insert(value);
      }
    }
    SmallVector<AllocaInst*> spills;
    for (Instruction* value : survivors) spills.push_back(inWholeBytes(DemoteRegToStack(*value)));
    return spills;
  }

  /// Replaces each variable by its place below the top of the stack, and returns the frame's size.
  uint32_t layOutFrame(ArrayRef<AllocaInst*> variables, bool isKernel) {
    uint64_t bytes = 0;
    SmallVector<uint64_t> offsets;
    for (AllocaInst* variable : variables) {
      offsets.push_back(alignTo(bytes, variable->getAlign()));
      bytes = offsets.back() + *variable->getAllocationSize(kernel_.getDataLayout());
    }
    bytes = alignTo(bytes, kFrameAlignment);

    for (const auto [variable, offset] : zip(variables, offsets)) {
      for (User* user : make_early_inc_range(variable->users())) {
        auto* use = cast<Instruction>(user);
        builder_.SetInsertPoint(use);
        Value* address = builder_.getInt32(offset);
        if (!isKernel)
          address = builder_.CreateAdd(load(stackTop_), builder_.getInt32(offset - bytes));
        if (isa<PtrToIntInst>(use)) {
          replace(use, builder_.CreateZExtOrTrunc(address, use->getType()));
        } else {
          use->replaceUsesOfWith(variable, castAddress(builder_, Space::Local, address));
        }
      }
      variable->eraseFromParent();
    }
    return bytes;
  }

  void replaceCall(CallInst& call) {
    BasicBlock* before = call.getParent();
    BasicBlock* after = before->splitBasicBlock(call.getNextNode());
    before->back().eraseFromParent();
    AllocaInst* result = call.getType()->isVoidTy() ? nullptr : createVariable(call.getType());

    builder_.SetInsertPoint(before);
    builder_.SetCurrentDebugLocation(call.getDebugLoc());
    if (Function* callee = call.getCalledFunction()) {
      builder_.CreateBr(createJump(call, *callee, after, result));
    } else {
      Value* address = builder_.CreatePtrToInt(call.getCalledOperand(), builder_.getInt64Ty());
      SwitchInst* dispatch = builder_.CreateSwitch(
          address, createFault(kernel_, abi::Fault::BadFunctionPointer, address));
      for (auto& [function, routine] : routines_) {
        if (!function->hasFnAttribute(lower::kAddressAttribute) ||
            function->getFunctionType() != call.getFunctionType()) {
          continue;
        }
        dispatch->addCase(
            builder_.getInt64(function->getFnAttributeAsParsedInteger(lower::kAddressAttribute)),
            createJump(call, *function, after, result));
      }
    }
    builder_.SetInsertPoint(after->begin());
    replace(&call, result ? load(result) : nullptr);
  }

  /// A block that enters `callee` so that it returns to `after`.
  BasicBlock* createJump(CallInst& call, Function& callee, BasicBlock* after, AllocaInst* result) {
    const IRBuilderBase::InsertPointGuard guard(builder_);
    const Routine& routine = routines_[&callee];
    auto* back = BasicBlock::Create(kernel_.getContext(), "returned", &kernel_);
    builder_.SetInsertPoint(back);
    if (result) builder_.CreateStore(load(routine.result), result);
    builder_.CreateBr(after);
    ConstantInt* point = builder_.getInt32(routine.returnSwitch->getNumCases());
    routine.returnSwitch->addCase(point, back);

    builder_.SetInsertPoint(BasicBlock::Create(kernel_.getContext(), "call", &kernel_));
    for (const auto [argument, parameter] : zip(call.args(), routine.parameters)) {
      builder_.CreateStore(argument, parameter);
    }
    builder_.CreateStore(point, returnPoint_);
    return builder_.CreateBr(routine.entry)->getParent();
  }

  Function& kernel_;
  Compilation& compilation_;
  IRBuilder<> builder_;
  MapVector<Function*, Routine> routines_;
  AllocaInst* stackTop_ = nullptr;
  AllocaInst* returnPoint_ = nullptr;
  uint32_t allFrames_ = 0;
};

}  // namespace

uint32_t flattenCalls(Function& kernel, Compilation& compilation) {
  const uint32_t localBytes = Flattener(kernel, compilation).run();
  SmallVector<Function*> absorbed;
  for (Function& function : *kernel.getParent()) {
    if (&function == &kernel || is_contained(compilation.routines, &function)) continue;
    if (function.hasLocalLinkage() || !function.isDeclaration()) {
      function.dropAllReferences();
      absorbed.push_back(&function);
    }
  }
  for (Function* function : absorbed) function->eraseFromParent();
  return localBytes;
}

}  // namespace lockstep::simd
