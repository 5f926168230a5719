// What the compiler tells the device of a kernel's registers.
#pragma once

namespace llvm {
class Module;
}

namespace lockstep::compiler {

/// Turns __maxnreg__ into PTX's directive. Kernels that have neither it nor launch bounds get
/// `fileLimit`, from -maxrregcount, unless that is 0.
void capRegisters(llvm::Module& module, unsigned fileLimit);

/// For a checked build: records what each kernel would need if it were optimised.
void markRegisterDemand(llvm::Module& module);

}  // namespace lockstep::compiler
