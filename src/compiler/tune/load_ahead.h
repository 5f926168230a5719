#pragma once

#include <llvm/IR/PassManager.h>

namespace llvm {
class Loop;
class ScalarEvolution;
class SCEV;
}  // namespace llvm

namespace lockstep::tune {

/// Whether a loop's count is unknown when it starts, or known only by dividing by a variable.
bool needsDivision(const llvm::SCEV* count);

/// Whether loadAhead would take this loop, which must then not be unrolled before it.
bool gainsFromLoadingAhead(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

/// Takes the loops that carry this property.
constexpr const char* kLoadAhead = "lockstep.load-ahead";
void loadAhead(llvm::Function& kernel, llvm::FunctionAnalysisManager& analyses);

}  // namespace lockstep::tune
