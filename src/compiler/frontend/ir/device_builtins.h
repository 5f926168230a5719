// Gives meaning to the names that device code uses and that no header can define.
#pragma once

#include <string>

namespace llvm {
class Module;
}

namespace lockstep::compiler {

/// threadIdx and its like are declared as variables, so that they have nvcc's types. Their uses
/// become reads of the special registers.
void readSpecialRegisters(llvm::Module& module);

/// __builtin_expf and its like become calls of the C library, which no GPU has. This takes ours
/// from the bitcode file `library`.
void supplyMathFunctions(llvm::Module& module, const std::string& library);

}  // namespace lockstep::compiler
