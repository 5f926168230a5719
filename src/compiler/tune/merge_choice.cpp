#include "compiler/tune/merge_choice.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "abi/image.h"

namespace lockstep::tune {
namespace {

/// The driver compiles the merged form with its kernel, and its threads need more registers.
constexpr size_t kLongestMergedKernel = 1000;
constexpr uint64_t kMostSharedBytes = 20 << 10;
constexpr uint64_t kMostParameterBytes = 2048;

/// Threads that load this much at once already fill the memory bus.
constexpr uint64_t kEnoughLoadedBytes = 16;

/// In a short grid all merged blocks load, compute and store at the same times, and the last wave
/// is half empty. That is a price worth paying only if they also load less.
constexpr unsigned kWaves = 4, kWavesIfLoadsAreShared = 1;

/// Whether a call means the same in a merged block. Inline assembly may ask which block it is in.
bool isMergeable(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration()) return false;
  StringRef name = callee->getName();
  const auto startsWithOneOf = [&](std::initializer_list<StringRef> beginnings) {
    return any_of(beginnings, [&](StringRef one) { return name.starts_with(one); });
  };
  if (name.consume_front("llvm.nvvm.read.ptx.sreg.")) {
    return startsWithOneOf({"tid", "ntid", "ctaid", "nctaid", "lane", "warpsize"});
  }
  if (name.consume_front("llvm.nvvm.") &&
      startsWithOneOf({"barrier.cta.sync.aligned.all", "bar.warp.sync", "shfl.sync", "vote.",
                       "redux.sync", "membar"})) {
    return true;
  }
  return isa<MemIntrinsic, AssumeInst, NoAliasScopeDeclInst>(call) ||
         (call.doesNotAccessMemory() && !call.isConvergent());
}

/// A loop that only computes keeps the GPU busy as it is, and larger blocks would end less evenly.
bool hasComputingLoop(Function& kernel) {
  const LoopInfo loops{DominatorTree(kernel)};
  return any_of(loops, [](const Loop* loop) {
    return all_of(loop->blocks(), [](const BasicBlock* block) {
      return none_of(*block, [](const Instruction& one) { return one.mayReadOrWriteMemory(); });
    });
  });
}

/// The twins' copies of dynamic shared memory are only so well aligned.
bool needsMoreAlignment(const GlobalVariable& variable) {
  return isSharedVariable(&variable) && variable.isDeclaration() &&
         variable.getAlign().valueOrOne() > abi::kDynamicCopyAlignment;
}

/// What a thread reads from global memory.
struct Reads {
  uint64_t ownBytes = 0;  ///< Outside loops, and different for each twin.
  bool loopShares = false;
};

uint64_t bytesRead(const Instruction& instruction) {
  const DataLayout& layout = instruction.getDataLayout();
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    return parameterUnder(load->getPointerOperand()) ? layout.getTypeStoreSize(load->getType()) : 0;
  }
  const auto* copy = dyn_cast<MemCpyInst>(&instruction);
  const auto* length = copy != nullptr ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
  return length != nullptr && parameterUnder(copy->getSource()) ? length->getZExtValue() : 0;
}

Reads readsOf(Function& kernel, const BlockVariance& variance) {
  const LoopInfo loops{DominatorTree(kernel)};
  Reads reads;
  for (const Instruction& instruction : instructions(kernel)) {
    const bool repeats = loops.getLoopFor(instruction.getParent()) != nullptr;
    const bool varies = variance.varies(&instruction);
    if (!repeats && varies) reads.ownBytes += bytesRead(instruction);
    reads.loopShares |= repeats && !varies && bytesRead(instruction) != 0;
  }
  return reads;
}

bool fits(Function& kernel, const BlockRoots& roots, const BlockVariance& variance,
          unsigned factor) {
  const auto copiesOf = [&](const Value* value) { return variance.varies(value) ? factor : 1; };
  size_t size = 0;
  for (const Instruction& instruction : instructions(kernel)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (isa<AllocaInst, LifetimeIntrinsic>(instruction)) continue;
    size += copiesOf(&instruction) *
            std::max(1U, call != nullptr ? call->getCalledFunction()->getInstructionCount() : 0);
  }
  uint64_t sharedBytes = 0;
  for (const Instruction* root : roots.shared) {
    Type* type = variableOf(root).getValueType();
    sharedBytes += copiesOf(root) * kernel.getDataLayout().getTypeAllocSize(type);
  }
  return size <= kLongestMergedKernel && sharedBytes <= kMostSharedBytes;
}

}  // namespace

bool mayMerge(Function& kernel) {
  uint64_t structureBytes = 0;
  for (const Argument& argument : kernel.args()) {
    if (argument.hasByValAttr() && !argument.onlyReadsMemory()) return false;
    structureBytes += argument.getPassPointeeByValueCopySize(kernel.getDataLayout());
  }
  const auto isObstacle = [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call != nullptr ? !isMergeable(*call) : isa<AllocaInst>(instruction);
  };
  return kernel.getInstructionCount() <= kLongestMergedKernel &&
         kernel.arg_size() <= abi::kMostMergedParameters && structureBytes <= kMostParameterBytes &&
         !kernel.hasFnAttribute("nvvm.cluster_dim") && none_of(instructions(kernel), isObstacle) &&
         none_of(kernel.getParent()->globals(), needsMoreAlignment) && !hasComputingLoop(kernel);
}

std::optional<MergeChoice> chooseMerging(Function& kernel, const BlockRoots& roots,
                                         const BlockVariance& variance) {
  const bool blocksDiffer = any_of(instructions(kernel), [&](const Instruction& one) {
    return one.mayReadOrWriteMemory() && variance.varies(&one);
  });
  const Reads reads = readsOf(kernel, variance);
  if (!blocksDiffer || (reads.ownBytes >= kEnoughLoadedBytes && !reads.loopShares))
    return std::nullopt;
  for (const unsigned factor : {4, 2}) {
    if (fits(kernel, roots, variance, factor))
      return MergeChoice{factor, reads.loopShares ? kWavesIfLoadsAreShared : kWaves};
  }
  return std::nullopt;
}

}  // namespace lockstep::tune
