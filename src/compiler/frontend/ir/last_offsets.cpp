// For `row = t / 16 * 8`, LLVM writes row + 7 as `t / 2 | 7`. The last of eight neighbouring
// accesses then has an address of its own, and is not joined with the rest. This restores the sum.
#include "compiler/frontend/ir/steps.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace lockstep::compiler {

using namespace llvm;
using namespace PatternMatch;

PreservedAnalyses RestoreLastOffsets::run(Function& function,
                                          FunctionAnalysisManager& analyses) const {
  const auto& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
  for (Instruction& last : instructions(function)) {
    Instruction* source = nullptr;
    const APInt *offset = nullptr, *mask = nullptr;
    if (!match(&last, m_Or(m_Instruction(source), m_LowBitMask(offset)))) continue;
    const auto first = find_if(source->users(), [&](User* user) {
      return match(user, m_And(m_Specific(source), m_APInt(mask))) && !mask->intersects(*offset) &&
             MaskedValueIsZero(source, ~(*mask | *offset), function.getDataLayout()) &&
             dominators.dominates(user, &last);
    });
    if (first == source->user_end()) continue;
    last.setOperand(0, *first);
    cast<PossiblyDisjointInst>(last).setIsDisjoint(true);
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

}  // namespace lockstep::compiler
