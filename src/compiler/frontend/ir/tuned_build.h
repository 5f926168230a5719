#pragma once

#include <string>

namespace llvm {
class PassBuilder;
}

namespace lockstep::compiler {

/// Makes an optimising device pass also write tuned PTX. `fusesFreely` is -ffp-contract=fast.
void addTuning(llvm::PassBuilder& builder, const std::string& tunedFile, bool fusesFreely);

/// Waits until `tunedFile` is complete, or is known not to come.
void finishTuning(const std::string& tunedFile, bool hasCompiled);

}  // namespace lockstep::compiler
