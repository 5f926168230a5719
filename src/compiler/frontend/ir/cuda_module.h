#pragma once

namespace clang {
class LangOptions;
}
namespace llvm {
class Module;
}

namespace lockstep::compiler {

/// The first pass over the IR of a .cu file: makes the device's or the host's module mean what it
/// would under nvcc.
void adaptCudaModule(llvm::Module& module, const clang::LangOptions& language);

}  // namespace lockstep::compiler
