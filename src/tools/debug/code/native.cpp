// A thread's variables live in its local memory, inside the block's frame, and not on its stack. So
// a local array that overflows spoils other data, as in a plain run, but never the backtrace.
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/PatternMatch.h>

#include "device/execution/services.h"
#include "jit/simd/analysis/waiting.h"
#include "jit/simd/regions/regions.h"
#include "support/error.h"
#include "support/language.h"
#include "tools/debug/calls.h"
#include "tools/debug/code/passes.h"
#include "tools/debug/stacks.h"

namespace lockstep::debug {
namespace {

using abi::BlockContext;
using lower::Marker;
using lower::markerOf;
using lower::Space;

constexpr uint64_t kFrameAlignment = 16;

bool isUsedPoll(const Instruction& instruction) {
  return simd::isPoll(instruction) && !instruction.use_empty();
}

Value* withoutOffsets(Value* value) {
  using namespace PatternMatch;
  for (Value* inner = nullptr; match(value, m_Add(m_Value(inner), m_ConstantInt())) ||
                               match(value, m_Or(m_Value(inner), m_ConstantInt())) ||
                               match(value, m_ZExt(m_Value(inner))) ||
                               match(value, m_Trunc(m_Value(inner)));) {
    value = inner;
  }
  return value;
}

/// Whether `address` is that of a local variable plus a constant, and so needs no test.
bool isLocalVariable(Value* address) {
  const auto* sum = dyn_cast<AddOperator>(withoutOffsets(address));
  return sum != nullptr && markerOf(sum->getOperand(0)) == Marker::LocalWindow &&
         isa<PtrToIntInst>(withoutOffsets(sum->getOperand(1)));
}

/// LLVM ends the prologue at the first call that has a location, even one of line 0. A breakpoint
/// on the function would then come before its arguments are stored.
void extendPrologue(Function& function) {
  for (Instruction& instruction : function.getEntryBlock()) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && call->getCalledFunction() == nullptr && call->getDebugLoc() &&
        call->getDebugLoc().getLine() == 0) {
      instruction.setDebugLoc({});
    }
  }
}

class Rewriter {
 public:
  Rewriter(Function& function, bool isKernel, bool polls, abi::Dim3 block)
      : function_(function),
        isKernel_(isKernel),
        polls_(polls),
        block_(block),
        builder_(function.getContext()) {}

  /// Returns the bytes of its local variables.
  uint64_t run() {
    const auto original = to_vector(make_pointer_range(instructions(function_)));
    const auto turns = polls_ ? findEndsOfTurns() : SmallVector<Instruction*>();
    // Accesses come first, while their addresses still show what they are.
    for (Instruction* instruction : original) {
      if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
        rewriteAccess(*instruction);
      }
    }
    for (Instruction* branch : turns) endTurn(*branch);
    const uint64_t bytes = placeVariables();
    for (Instruction* instruction : to_vector(make_pointer_range(instructions(function_)))) {
      builder_.SetInsertPoint(instruction);
      if (isa<ReturnInst>(instruction))
        leave(*instruction);
      else if (auto* call = dyn_cast<CallInst>(instruction))
        rewriteCall(*call);
    }
    extendPrologue(function_);
    return bytes;
  }

 private:
  Value* pointerTo(const void* object) {
    return builder_.CreateIntToPtr(builder_.getInt64(reinterpret_cast<uint64_t>(object)),
                                   builder_.getPtrTy());
  }

  CallInst* callAt(const void* function, Type* result, ArrayRef<Value*> arguments) {
    const auto types = map_to_vector(arguments, [](Value* value) { return value->getType(); });
    return builder_.CreateCall(FunctionType::get(result, types, false), pointerTo(function),
                               arguments);
  }

  /// The arguments are integers, and are widened to the function's parameters.
  template <class Result, class... Parameters, class... Arguments>
  CallInst* call(Result (*function)(Parameters...), Arguments*... arguments) {
    Type* result = builder_.getVoidTy();
    if constexpr (!std::is_void_v<Result>) result = builder_.getIntNTy(8 * sizeof(Result));
    return callAt(reinterpret_cast<const void*>(function), result,
                  SmallVector<Value*>{builder_.CreateZExtOrTrunc(
                      arguments, builder_.getIntNTy(8 * sizeof(Parameters)))...});
  }

  Value* fieldOf(const void* pointerInSession, size_t offset) {
    return builder_.CreateConstGEP1_64(
        builder_.getInt8Ty(), builder_.CreateLoad(builder_.getPtrTy(), pointerTo(pointerInSession)),
        offset);
  }

  Value* threadField(Type* type, size_t offset) {
    return builder_.CreateLoad(type, fieldOf(static_cast<const void*>(&session.current), offset));
  }

  Value* contextField(Type* type, size_t offset) {
    return builder_.CreateLoad(type, fieldOf(static_cast<const void*>(&session.context), offset));
  }

  /// Starts a new basic block at the insertion point.
  BasicBlock* split() {
    Instruction* next = &*builder_.GetInsertPoint();
    BasicBlock* after = next->getParent()->splitBasicBlock(next);
    const DebugLoc place = builder_.getCurrentDebugLocation();
    builder_.SetInsertPoint(next);
    builder_.SetCurrentDebugLocation(place);
    return after;
  }

  /// The thread resumes at a `nop`, with nothing live but its Registers. There gdb may swap it for
  /// another. The call itself belongs to no line, so a breakpoint comes after the others' turn.
  void pauseHere(void (*how)()) {
    const DebugLoc place = builder_.getCurrentDebugLocation();
    CallInst* pausing = call(how);
    if (place) pausing->setDebugLoc(DILocation::get(place->getContext(), 0, 0, place->getScope()));
    assemble("nop");
    split();
  }

  void assemble(StringRef text) {
    builder_.CreateCall(
        InlineAsm::get(FunctionType::get(builder_.getVoidTy(), false), text, "", true));
  }

  void pauseWhileWaiting() {
    BasicBlock* loop = split();
    pauseHere(pause);
    Value* waits = builder_.CreateIsNotNull(call(calls::isWaiting));
    BasicBlock* test = builder_.GetInsertBlock();
    BasicBlock* after = split();
    test->back().eraseFromParent();
    BranchInst::Create(loop, after, waits, test)->setDebugLoc(builder_.getCurrentDebugLocation());
  }

  Value* wait(abi::Wait kind, SmallVector<Value*> operands) {
    operands.resize(3, builder_.getInt32(0));
    call(calls::beginWaiting, builder_.getInt32(static_cast<uint32_t>(kind)), operands[0],
         operands[1], operands[2]);
    pauseWhileWaiting();
    return call(calls::resultOfWait);
  }

  SmallVector<Instruction*> findEndsOfTurns() {
    SmallVector<Instruction*> branches;
    SmallPtrSet<BasicBlock*, 16> earlier;
    for (BasicBlock& block : function_) {
      earlier.insert(&block);
      if (any_of(successors(&block), [&](BasicBlock* to) { return earlier.contains(to); })) {
        branches.push_back(block.getTerminator());
      }
    }
    return branches;
  }

  void endTurn(Instruction& branch) {
    builder_.SetInsertPoint(&branch);
    call(calls::endTurn);
    pauseHere(pause);
    call(calls::waitIfSpinning);
    pauseWhileWaiting();
  }

  Value* hostAddress(Value* pointer, Align alignment) {
    const Space space{pointer->getType()->getPointerAddressSpace()};
    Type* wide = builder_.getInt64Ty();
    const auto* conversion = dyn_cast<IntToPtrInst>(pointer);
    Value* address =
        conversion ? conversion->getOperand(0) : builder_.CreatePtrToInt(pointer, wide);
    const auto from = [&](Value* base) {
      return builder_.CreateAdd(base, builder_.CreateZExt(address, wide));
    };
    Value* bytes = builder_.getInt64(alignment.value());
    if (space == simd::kFrame) return from(contextField(wide, offsetof(BlockContext, frame)));
    switch (space) {
      case Space::Shared: return call(calls::locateShared, address, bytes);
      case Space::Parameter: return from(contextField(wide, offsetof(BlockContext, parameters)));
      case Space::Local:
        return call(calls::locate, from(threadField(wide, offsetof(Thread, local))), bytes);
      default: return isLocalVariable(address) ? address : call(calls::locate, address, bytes);
    }
  }

  void rewriteAccess(Instruction& access) {
    Use& pointer = access.getOperandUse(isa<StoreInst>(access) ? 1 : 0);
    if (pointer->getType()->getPointerAddressSpace() == 0) return;
    builder_.SetInsertPoint(&access);
    // All lanes read before any writes, as warp-synchronous code expects.
    if (access.isVolatile()) pauseHere(pause);
    const Align alignment =
        isa<LoadInst, StoreInst>(access)
            ? getLoadStoreAlignment(&access)
            : Align(access.getOperand(1)->getType()->getPrimitiveSizeInBits() / 8);
    pointer = builder_.CreateIntToPtr(hostAddress(pointer, alignment), builder_.getPtrTy());
    access.setMetadata(LLVMContext::MD_invariant_load, nullptr);
    if (!isUsedPoll(access)) return;
    builder_.SetInsertPoint(std::next(access.getIterator()));
    builder_.SetCurrentDebugLocation(access.getDebugLoc());
    Value* value =
        isa<AtomicCmpXchgInst>(access) ? builder_.CreateExtractValue(&access, 0) : &access;
    call(calls::notePoll,
         builder_.CreateBitCast(value,
                                builder_.getIntNTy(value->getType()->getPrimitiveSizeInBits())));
  }

  uint64_t placeVariables() {
    SmallVector<std::pair<AllocaInst*, uint64_t>> variables;
    uint64_t bytes = 0;
    Align strictest(kFrameAlignment);
    for (Instruction& instruction : function_.getEntryBlock()) {
      auto* variable = dyn_cast<AllocaInst>(&instruction);
      if (variable == nullptr || Space{variable->getAddressSpace()} != Space::Local) continue;
      variables.emplace_back(variable, alignTo(bytes, variable->getAlign()));
      bytes = variables.back().second + *variable->getAllocationSize(function_.getDataLayout());
      strictest = std::max(strictest, variable->getAlign());
    }
    bytes = alignTo(std::max<uint64_t>(bytes, 1), strictest);

    builder_.SetInsertPoint(function_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    builder_.SetCurrentDebugLocation({});
    // The kernel's frame is the last of a backtrace.
    if (isKernel_) assemble(".cfi_undefined rip");
    outerTop_ = threadField(builder_.getInt32Ty(), offsetof(Thread, localTop));
    Value* start =
        call(calls::enter, builder_.getInt64(bytes), builder_.getInt64(strictest.value()));
    for (const auto& [variable, offset] : variables) {
      simd::replace(variable,
                    builder_.CreateIntToPtr(builder_.CreateAdd(start, builder_.getInt32(offset)),
                                            variable->getType()));
    }
    return bytes + strictest.value() - kFrameAlignment;
  }

  /// A kernel never returns, so `next` at its end runs on to the next breakpoint.
  void leave(Instruction& exit) {
    if (!isKernel_) {
      builder_.CreateStore(outerTop_, fieldOf(static_cast<const void*>(&session.current),
                                              offsetof(Thread, localTop)));
    } else {
      builder_.SetInsertPoint(&exit);
      call(calls::exitThread);
    }
  }

  void declareVariable(CallInst& mark) {
    const MDNode& entry = *mark.getMetadata(kVariableKind);
    auto* variable = cast<DILocalVariable>(entry.getOperand(0));
    auto* slot = new AllocaInst(builder_.getInt64Ty(), 0, "", function_.getEntryBlock().begin());
    builder_.CreateStore(mark.getArgOperand(0), slot);
    DIBuilder(*function_.getParent())
        .insertDeclare(
            slot, variable,
            DIExpression::prepend(cast<DIExpression>(entry.getOperand(1)),
                                  DIExpression::DerefBefore),
            DILocation::get(mark.getContext(), variable->getLine(), 0, variable->getScope()),
            mark.getIterator());
  }

  Value* callService(CallInst& original) {
    const StringRef symbol = original.getCalledFunction()->getName();
    const StringRef name = symbol.drop_front(StringRef(abi::kServicePrefix).size());
    if (name == kLineService) {
      pauseHere(pauseIfInStep);
      return nullptr;
    }
    if (name == kVariableService) {
      declareVariable(original);
      return nullptr;
    }
    const void* service = name == "launchKernel"
                              ? reinterpret_cast<const void*>(calls::launchKernel)
                              : device::findService(symbol);
    call(notePlace);
    SmallVector<Value*> arguments = {builder_.CreateLoad(
        builder_.getPtrTy(), pointerTo(static_cast<const void*>(&session.context)))};
    append_range(arguments, original.args());
    return callAt(service, original.getType(), arguments);
  }

  Value* replaceMarker(CallInst& original, Marker marker) {
    const auto launch = [&](size_t offset) { return contextField(original.getType(), offset); };
    const auto own = [&](size_t offset) { return threadField(original.getType(), offset); };
    const auto operand = [&] { return simd::constantOperand(original, 0); };
    if (const auto kind = simd::waitAt(original))
      return wait(*kind, to_vector_of<Value*>(original.args()));
    switch (marker) {
      case Marker::ThreadIndex: return own(offsetof(Thread, index) + 4 * operand());
      case Marker::LinearThread: return own(offsetof(Thread, number));
      case Marker::LocalWindow: return own(offsetof(Thread, local));
      case Marker::BlockSize: return builder_.getInt32(block_[operand()]);
      case Marker::BlockIndex: return launch(offsetof(BlockContext, blockIndex) + 4 * operand());
      case Marker::GridSize: return launch(offsetof(BlockContext, grid) + 4 * operand());
      case Marker::ClusterSize: return launch(offsetof(BlockContext, cluster) + 4 * operand());
      case Marker::Rank: return launch(offsetof(BlockContext, rank));
      case Marker::IsInCluster: return launch(offsetof(BlockContext, isInCluster));
      case Marker::FrameWindow: throw UserError(tr("the debugger does not support wgmma"));
      case Marker::DynamicSharedBytes: return launch(offsetof(BlockContext, dynamicSharedBytes));
      case Marker::Processor: return launch(offsetof(BlockContext, processor));
      case Marker::ProcessorCount: return launch(offsetof(BlockContext, processorCount));
      case Marker::IsCooperative: return launch(offsetof(BlockContext, isCooperative));
      case Marker::LaunchId: return launch(offsetof(BlockContext, launchId));
      case Marker::SharedWindow: return launch(offsetof(BlockContext, shared));
      case Marker::ParameterWindow: return launch(offsetof(BlockContext, parameters));
      case Marker::LocalBytes: return call(calls::localBytes);
      case Marker::VariableAddress: {
        Value* table = contextField(builder_.getPtrTy(), offsetof(BlockContext, variables));
        return builder_.CreateLoad(
            original.getType(), builder_.CreateConstGEP1_64(original.getType(), table, operand()));
      }
      case Marker::Exit: return call(calls::exitThread);
      case Marker::Sleep: return nullptr;
      case Marker::ActiveLanes: pauseHere(pause); return call(calls::activeLanes);
      case Marker::Peek:
        return wait(abi::Wait::Shuffle,
                    {builder_.getInt32(~0U), original.getArgOperand(0), original.getArgOperand(1)});
      default:
        throw InternalError("a marker is left over: " +
                            original.getCalledFunction()->getName().str());
    }
  }

  void rewriteCall(CallInst& original) {
    const auto marker = markerOf(&original);
    if (!marker && !lower::isService(&original)) return;
    Value* result = marker ? replaceMarker(original, *marker) : callService(original);
    simd::replace(&original, original.use_empty() ? nullptr : result);
  }

  Function& function_;
  const bool isKernel_, polls_;
  const abi::Dim3 block_;
  IRBuilder<> builder_;
  Value* outerTop_ = nullptr;
};

}  // namespace

ThreadNeeds makeNative(Function& kernel, simd::Compilation& compilation) {
  const auto functions = definitionsIn(*kernel.getParent());
  ThreadNeeds needs;
  bool polls = false;
  for (Function* function : functions) {
    for (const Instruction& instruction : instructions(*function)) {
      polls |= isUsedPoll(instruction);
      needs.inStep |= instruction.isVolatile() || markerOf(&instruction) == Marker::ActiveLanes;
    }
  }
  // For recursion. Unoptimised frames are several times as large as a GPU's.
  const uint64_t limit = functions.size() > 1 ? compilation.variant.stackBytes : 0;
  uint64_t localBytes = std::min(16 * limit, 4 * limit + 64 * kKiB);
  needs.stackBytes = std::min(16 * localBytes, 4 * kMiB);
  for (Function* function : functions) {
    localBytes += Rewriter(*function, function == &kernel, polls, compilation.variant.block).run();
    // At worst, each value has a place of its own on the stack.
    needs.stackBytes += 16 * uint64_t{function->getInstructionCount()};
  }
  needs.localBytes = alignTo(localBytes, 64) | 64;
  needs.localStart = compilation.reserveFrame(uint64_t{needs.localBytes} * compilation.threads());
  return needs;
}

}  // namespace lockstep::debug
