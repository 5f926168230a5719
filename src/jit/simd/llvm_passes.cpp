#include "jit/simd/llvm_passes.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Support/Error.h>

#include "support/error.h"

namespace lockstep::simd {

void runLlvmPasses(Function& function, const char* pipeline, const Target* target) {
  auto* machine = target ? reinterpret_cast<LLVMTargetMachineRef>(&target->machine()) : nullptr;
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  Error error = unwrap(LLVMRunPassesOnFunction(wrap(&function), pipeline, machine, options));
  LLVMDisposePassBuilderOptions(options);
  if (error) throw InternalError(toString(std::move(error)));
}

}  // namespace lockstep::simd
