// The smaller passes. Each one's file says why it exists.
#pragma once

#include <llvm/IR/PassManager.h>

namespace lockstep::tune {

/// Between these two calls, a square root stays under the condition that guards it.
void holdRoots(llvm::Module& module);
void releaseRoots(llvm::Module& module);

/// Drops the care for subnormal numbers from rsqrtf(x * x + c) and the like, which meet none.
void simplifyRoots(llvm::Function& function);

/// Gives guarded loads such as a[i - 1] and a[i + 1] one address and two constant offsets.
void shareAddresses(llvm::Function& function);

/// Makes one block of a short loop that tests two conditions.
void joinExits(llvm::Function& function);

/// Unrolls the loops that keep an array out of registers.
void unrollOverSmallArrays(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
/// Unrolls the loops whose count is small, or that are marked for it.
void unrollWhole(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

/// Gives loops such as `c[i] += a[k]` a version for where `c` and `a` are apart. LICM must follow.
void keepSumsInRegisters(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

/// Marks each innermost loop that has no #pragma with how far to unroll it.
void planLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

/// Call it last. The back end then skips its slowest passes for functions with very many addresses.
void spareLongFunctions(llvm::Module& module);

/// Call it last. Hides sums that may wrap from the pass SeparateConstOffsetFromGEP.
void keepIndicesWrapping(llvm::Module& module);

}  // namespace lockstep::tune
