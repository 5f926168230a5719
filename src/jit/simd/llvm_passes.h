// The clean-ups that we leave to LLVM.
#pragma once

#include "jit/simd/ir.h"
#include "jit/simd/target.h"

namespace lockstep::simd {

/// Runs `pipeline`, in the syntax of `opt -passes`.
void runLlvmPasses(Function& function, const char* pipeline, const Target* target = nullptr);

/// Turns PTX's registers into SSA values.
inline void promoteRegisters(Function& function) {
  runLlvmPasses(function, "sroa<modify-cfg>,early-cse,simplifycfg");
}

inline void simplifyThread(Function& function) {
  runLlvmPasses(function, "instcombine<no-verify-fixpoint>,simplifycfg,early-cse,adce");
}

/// Leaves out InstCombine, which would narrow our masks to vectors of bits.
inline void simplifyLanes(Function& function, const Target& target) {
  runLlvmPasses(function,
                "sroa<preserve-cfg>,early-cse<memssa>,adce,simplifycfg,loop-mssa(licm),"
                "loop(loop-deletion),early-cse<memssa>,simplifycfg",
                &target);
}

}  // namespace lockstep::simd
