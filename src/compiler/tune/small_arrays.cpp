// A thread's array stays in registers only if each index is a constant. Otherwise it goes to local
// memory, which is as slow as global. So a loop over such an array is worth unrolling whole, long
// as it may get.

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <llvm/Passes/PassBuilder.h>
#include "compiler/tune/ir.h"
#include "compiler/tune/passes.h"

namespace lockstep::tune {
namespace {

/// A thread has at most 255 registers of 4 bytes, and needs some for its other work.
constexpr uint64_t kLargestArrayBytes = 512;
constexpr size_t kLongestUnrolledLoop = 4000, kLongestUnrolledFunction = 20000;
constexpr int kDeepestNest = 5;
constexpr StringRef kWhole = "llvm.loop.unroll.full";

bool isSmallArray(const Value* pointer) {
  const auto* array = dyn_cast<AllocaInst>(getUnderlyingObject(pointer));
  const auto bytes = array ? array->getAllocationSize(array->getDataLayout()) : std::nullopt;
  return bytes && *bytes <= kLargestArrayBytes;
}

/// Whether `value` becomes a constant once the loops around it are unrolled.
bool followsFromCounters(const Value* value, ScalarEvolution& evolution, unsigned depth = 0) {
  if (isa<Constant>(value)) return true;
  const auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || depth == 8) return false;
  if (isa<AllocaInst>(instruction)) return true;
  if (const auto* phi = dyn_cast<PHINode>(instruction)) {
    if (!evolution.isSCEVable(phi->getType())) return false;
    const auto* counter = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(const_cast<PHINode*>(phi)));
    return counter != nullptr && evolution.getSmallConstantMaxTripCount(counter->getLoop()) != 0 &&
           !SCEVExprContains(counter, [](const SCEV* part) {
             const auto* leaf = dyn_cast<SCEVUnknown>(part);
             return leaf != nullptr && !isa<AllocaInst>(leaf->getValue());
           });
  }
  // A load can only be from a constant table here.
  return (isArithmetic(*instruction) || isa<LoadInst>(instruction)) &&
         all_of(instruction->operand_values(), [&](const Value* operand) {
           return followsFromCounters(operand, evolution, depth + 1);
         });
}

/// Marks the innermost such loops for unrolling. False if there are none.
bool markLoops(Function& function, FunctionAnalysisManager& analyses) {
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const auto loops = analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder();
  const auto isMarked = [](const Loop* loop) { return getBooleanLoopAttribute(loop, kWhole); };
  bool hasMarked = false;
  for (Loop* loop : reverse(loops)) {
    const unsigned trips = evolution.getSmallConstantTripCount(loop);
    if (trips == 0 || hasUnrollTransformation(loop) != TM_Unspecified) continue;
    size_t size = 0;
    bool walksArray = false;
    for (BasicBlock* block : loop->blocks()) {
      size += block->size();
      walksArray |= any_of(*block, [&](const Instruction& instruction) {
        return isa<GetElementPtrInst>(instruction) && isSmallArray(&instruction) &&
               followsFromCounters(&instruction, evolution);
      });
    }
    // An outer loop waits for the next round, in which its size is known.
    if (!walksArray || size * trips > kLongestUnrolledLoop || any_of(*loop, isMarked)) continue;
    loop->setLoopID(loopProperty(function.getContext(), kWhole));
    hasMarked = true;
  }
  return hasMarked;
}

void runPasses(StringRef pipeline, Function& function, FunctionAnalysisManager& analyses) {
  FunctionPassManager passes;
  cantFail(PassBuilder().parsePassPipeline(passes, pipeline));
  passes.run(function, analyses);
}

}  // namespace

void unrollWhole(Function& function, FunctionAnalysisManager& analyses) {
  runPasses(
      "loop-unroll<O3;no-partial;no-runtime;no-peeling>,sroa<preserve-cfg>,"
      "instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify",
      function, analyses);
}

void unrollOverSmallArrays(Function& function, FunctionAnalysisManager& analyses) {
  for (int depth = 0; depth < kDeepestNest; ++depth) {
    if (function.getInstructionCount() > kLongestUnrolledFunction || !markLoops(function, analyses))
      return;
    unrollWhole(function, analyses);
  }
}

}  // namespace lockstep::tune
