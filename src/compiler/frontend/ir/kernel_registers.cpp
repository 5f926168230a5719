// What the compiler tells the device of a kernel's registers, and of its other bounds.
#include "compiler/frontend/ir/steps.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <llvm/ADT/StringExtras.h>
#include "compiler/build/device_code.h"
#include "compiler/tune/pipeline.h"
#include "ptx/analysis/register_estimate.h"
#include "ptx/error.h"
#include "ptx/syntax/parser.h"

namespace lockstep::compiler {

using namespace llvm;

void boundKernels(Module& module, unsigned fileLimit) {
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
    StringRef text;
    getConstantStringInfo(part(1), text);
    if (text != "lockstep_maxnreg" && text != "lockstep_cluster") continue;
    const StringRef attribute = text == "lockstep_maxnreg" ? kLimit.data() : "nvvm.cluster_dim";
    std::vector<std::string> numbers;
    if (const auto* arguments = dyn_cast<GlobalVariable>(part(4))) {
      for (unsigned i = 0;
           const Constant* number = arguments->getInitializer()->getAggregateElement(i); ++i)
        numbers.push_back(std::to_string(number->getUniqueInteger().getZExtValue()));
    }
    auto* kernel = cast<Function>(part(0));
    kernel->addFnAttr(attribute, numbers.empty() ? "0,0,0" : llvm::join(numbers, ","));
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
