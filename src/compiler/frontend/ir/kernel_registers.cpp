// What the compiler tells the device of a kernel's registers.
#include "compiler/frontend/ir/steps.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/build/device_code.h"
#include "compiler/tune/pipeline.h"
#include "ptx/analysis/register_estimate.h"
#include "ptx/error.h"
#include "ptx/syntax/parser.h"

namespace lockstep::compiler {

using namespace llvm;

void capRegisters(Module& module, unsigned fileLimit) {
  constexpr StringLiteral kLimit = "nvvm.maxnreg";
  for (Function& kernel : module) {
    if (fileLimit != 0 && kernel.getCallingConv() == CallingConv::PTX_Kernel &&
        !kernel.hasFnAttribute("nvvm.maxntid")) {
      kernel.addFnAttr(kLimit, std::to_string(fileLimit));
    }
  }
  // Each entry is the function, the text, the file, the line and the arguments.
  GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return;
  for (Value* entry : annotations->getInitializer()->operand_values()) {
    const auto part = [&](unsigned index) {
      return cast<User>(entry)->getOperand(index)->stripPointerCasts();
    };
    if (StringRef text; getConstantStringInfo(part(1), text) && text == "lockstep_maxnreg") {
      const Constant* count =
          cast<GlobalVariable>(part(4))->getInitializer()->getAggregateElement(0U);
      cast<Function>(part(0))->addFnAttr(kLimit,
                                         std::to_string(cast<ConstantInt>(count)->getZExtValue()));
    }
  }
  annotations->eraseFromParent();
}

void markRegisterDemand(Module& module) try {
  const std::unique_ptr<Module> copy = CloneModule(module);
  for (Function& function : *copy) function.removeFnAttr(Attribute::NoInline);
  const std::string text = tune::plainPtx(*copy);
  if (text.empty()) return;
  const ptx::Module optimised = ptx::parse(finishPtx(text));
  for (const ptx::Function& kernel : optimised.functions) {
    if (!kernel.isKernel || !kernel.isDefined) continue;
    const auto [least, likely] = ptx::estimateRegisters(optimised, ptx::layOut(optimised, kernel));
    Constant* words =
        ConstantDataArray::get(module.getContext(), ArrayRef<uint32_t>{least, likely});
    module.insertGlobalVariable(new GlobalVariable(
        words->getType(), true, GlobalValue::WeakAnyLinkage, words,
        std::string(ptx::kDemandPrefix) + kernel.name, GlobalValue::NotThreadLocal, 1));
  }
} catch (const ptx::Error&) {  // NOLINT(bugprone-empty-catch): checkDeviceCode tells of it.
}

}  // namespace lockstep::compiler
