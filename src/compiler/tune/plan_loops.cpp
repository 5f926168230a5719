// LLVM unrolls as for a CPU, which runs ahead by itself. A GPU thread overlaps only the iterations
// that its assembler has laid side by side.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/tune/ir.h"
#include "compiler/tune/passes.h"

namespace lockstep::tune {
namespace {

/// An unknown count costs a remainder loop, and may turn out to be small.
struct Limits {
  unsigned factor, instructions;
};
/// LLVM and the assembler unroll such short loops well by themselves.
constexpr unsigned kLeftToLlvm = 18;
constexpr Limits kKnownCount = {32, 800}, kUnknownCount = {8, 220};

unsigned unrollingFactor(Loop& loop, ScalarEvolution& evolution) {
  const SCEV* repeats = evolution.getBackedgeTakenCount(&loop);
  if (needsDivision(repeats) || loop.getExitingBlock() == nullptr) return 1;
  unsigned size = 0;
  for (const BasicBlock* block : loop.blocks()) {
    if (any_of(*block, isCollective)) return 1;
    size += block->size();
  }
  const unsigned trips = evolution.getSmallConstantTripCount(&loop);
  if (size <= (trips != 0 ? kLeftToLlvm / 2 : kLeftToLlvm)) return 1;
  // Across branches, little overlaps.
  const Limits limits =
      trips != 0 && loop.getNumBlocks() == 1 && size > kLeftToLlvm ? kKnownCount : kUnknownCount;
  unsigned factor = limits.factor;
  while (factor > 1 && (factor * size > limits.instructions || trips % factor != 0)) factor /= 2;
  return factor;
}

}  // namespace

void planLoops(Function& function, FunctionAnalysisManager& analyses) {
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (!loop->isInnermost() || hasUnrollTransformation(loop) != TM_Unspecified) continue;
    if (const unsigned factor = unrollingFactor(*loop, evolution); factor > 1) {
      loop->setLoopID(loopProperty(function.getContext(), "llvm.loop.unroll.count", factor));
    }
  }
}

}  // namespace lockstep::tune
