// The passes of --check. See abi/checked_build.h for what they leave in the program.
#pragma once

namespace llvm {
class DIScope;
class Module;
}  // namespace llvm

namespace lockstep::compiler {

/// Whether the code is not the user's. `scope` may be null.
bool isLibraryCode(const llvm::DIScope* scope);

/// On unoptimised device code: marks what later passes would forget, and asks for all to be
/// inlined.
void markDeviceCode(llvm::Module& module);

/// After inlining: gives library code the line of the user's call.
void blameCallers(llvm::Module& module);

/// checked_host.cpp. Reports accesses to memory, and the results of runtime calls.
void instrumentHostCode(llvm::Module& module);

}  // namespace lockstep::compiler
