#include "compiler/frontend/passes.h"

#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Scalar/DCE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/checked_build.h"
#include "compiler/frontend/checked_build.h"
#include "compiler/frontend/debug_build.h"
#include "compiler/frontend/protocol.h"
#include "compiler/frontend/tuned_build.h"
#include "compiler/frontend/wide_copies.h"
#include "compiler/toolkit.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

using namespace llvm;

/// What the __managed__ of lockstep/keywords.h leaves on a variable, in both passes.
bool takeManagedMark(GlobalVariable& variable) {
  if (variable.getSection() != "__lockstep_managed") return false;
  variable.setSection("");
  return true;
}

void markManagedVariables(Module& module) {
  LLVMContext& context = module.getContext();
  Metadata* yes = ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1));
  for (GlobalVariable& variable : module.globals()) {
    if (!takeManagedMark(variable)) continue;
    module.getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(MDNode::get(
            context, {ValueAsMetadata::get(&variable), MDString::get(context, "managed"), yes}));
  }
}

/// Without -rdc no other file can call a device function, so an unused one need not compile.
void hideDeviceFunctions(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration() || function.getCallingConv() == CallingConv::PTX_Kernel) continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setComdat(nullptr);
  }
}

/// With -rdc, clang renames a static variable when it sees host code use it, but leaves the uses
/// in earlier kernels pointing at a declaration of the old name.
void joinRenamedStatics(Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    const auto [oldName, suffix] = variable.getName().split("__static__");
    GlobalVariable* stale = suffix.empty() ? nullptr : module.getNamedGlobal(oldName);
    if (stale != nullptr && stale->isDeclaration()) stale->replaceAllUsesWith(&variable);
  }
}

bool initialisesProgramData(const User& constant) {
  const StringRef name = constant.getName();
  if (isa<GlobalValue>(constant)) return !name.starts_with("llvm.") && !name.starts_with("__clang");
  return any_of(constant.users(), [](const User* user) { return initialisesProgramData(*user); });
}

/// The host's copy of a managed variable only names it. The runtime knows where it really is.
void redirectManagedVariables(Module& module) {
  PointerType* pointer = PointerType::getUnqual(module.getContext());
  for (GlobalVariable& variable : module.globals()) {
    if (!takeManagedMark(variable)) continue;
    convertUsersOfConstantsToInstructions({&variable});
    const FunctionCallee addressOf =
        module.getOrInsertFunction("__lockstepManagedAddress", pointer, pointer);
    // One call for each block, since a phi must get the same value along every edge from one.
    DenseMap<BasicBlock*, Value*> addresses;
    for (Use* use : to_vector(make_pointer_range(variable.uses()))) {
      auto* user = dyn_cast<Instruction>(use->getUser());
      if (user == nullptr && initialisesProgramData(*use->getUser())) {
        module.getContext().emitError(
            tr("the address of the __managed__ variable '{0}' is not a constant; take it inside a "
               "function",
               variable.getName()));
        break;
      }
      if (user == nullptr || user->getFunction()->getName() == "__cuda_register_globals") continue;
      const auto* phi = dyn_cast<PHINode>(user);
      BasicBlock* block = phi != nullptr ? phi->getIncomingBlock(*use) : user->getParent();
      Value*& address = addresses[block];
      if (address == nullptr) {
        address = IRBuilder<>(block, block->getFirstNonPHIOrDbgOrAlloca())
                      .CreateCall(addressOf, &variable);
      }
      use->set(address);
    }
  }
}

/// The constructor of a global object may launch a kernel.
void registerBeforeOtherConstructors(Module& module) {
  constexpr int kFirstPriority = 101;
  transformGlobalCtors(module, [](Constant* entry) {
    Constant* function = entry->getAggregateElement(1);
    if (function->getName() != "__cuda_module_ctor") return entry;
    auto* type = cast<StructType>(entry->getType());
    return ConstantStruct::get(type, ConstantInt::get(type->getElementType(0), kFirstPriority),
                               function, entry->getAggregateElement(2));
  });
}

/// clang names a relocatable unit after its source's relative path, which two folders may share.
void nameUnit(Module& module, const std::string& id) {
  for (GlobalValue& value : module.global_values()) {
    if (value.getName().starts_with("__fatbinwrap")) value.setLinkage(GlobalValue::PrivateLinkage);
    if (value.getName().starts_with("__cudaRegisterLinkedBinary")) {
      value.setName(StringRef(kRegisterUnitPrefix) + id);
    }
  }
}

struct CudaPass : PassInfoMixin<CudaPass> {
  const clang::LangOptions& language;

  static bool isRequired() { return true; }

  PreservedAnalyses run(Module& module, ModuleAnalysisManager&) const {
    if (language.CUDAIsDevice) {
      joinRenamedStatics(module);
      markManagedVariables(module);
      if (!language.GPURelocatableDeviceCode) hideDeviceFunctions(module);
    } else {
      redirectManagedVariables(module);
      registerBeforeOtherConstructors(module);
      nameUnit(module, language.CUID);
    }
    return PreservedAnalyses::none();
  }
};

struct PlainPass : PassInfoMixin<PlainPass> {
  std::function<void(Module&)> change;

  static bool isRequired() { return true; }

  PreservedAnalyses run(Module& module, ModuleAnalysisManager&) const {
    change(module);
    return PreservedAnalyses::none();
  }
};

void addCheckingPasses(PassBuilder& builder, bool isDevice) {
  builder.registerPipelineStartEPCallback([=](ModulePassManager& passes, OptimizationLevel) {
    passes.addPass(PlainPass{{}, isDevice ? markDeviceCode : instrumentHostCode});
  });
  if (!isDevice) return;
  builder.registerOptimizerLastEPCallback([](ModulePassManager& passes, auto...) {
    passes.addPass(GlobalDCEPass());
    passes.addPass(createModuleToFunctionPassAdaptor(SROAPass(SROAOptions::PreserveCFG)));
    passes.addPass(createModuleToFunctionPassAdaptor(DCEPass()));
    passes.addPass(PlainPass{{}, blameCallers});
  });
}

void addDebugPasses(PassBuilder& builder, const clang::CompilerInvocation& settings) {
  if (!settings.getLangOpts().CUDAIsDevice) {
    return builder.registerPipelineStartEPCallback([](ModulePassManager& passes, auto...) {
      passes.addPass(
          PlainPass{{}, [](Module& module) { addStandIns(module, {Toolkit::ours().headers()}); }});
    });
  }
  Folders libraries;
  for (const auto& entry : settings.getHeaderSearchOpts().UserEntries) {
    if (entry.Group > clang::frontend::Angled) libraries.emplace_back(entry.Path);
  }
  builder.registerPipelineStartEPCallback([libraries](ModulePassManager& passes, auto...) {
    passes.addPass(
        PlainPass{{}, [libraries](Module& module) { markDebuggedCode(module, libraries); }});
  });
  builder.registerOptimizerLastEPCallback([](ModulePassManager& passes, auto...) {
    passes.addPass(GlobalDCEPass());
    passes.addPass(createModuleToFunctionPassAdaptor(SROAPass(SROAOptions::PreserveCFG)));
    passes.addPass(PlainPass{{}, packOutline});
  });
}

bool isCheckedBuild(const clang::CompilerInvocation& settings) {
  return any_of(settings.getPreprocessorOpts().Macros,
                [](const auto& macro) { return macro.first == abi::kCheckedBuildMacro; });
}

}  // namespace

void addPasses(clang::CompilerInvocation& settings, const std::string& tunedFile) {
  const clang::LangOptions& language = settings.getLangOpts();
  const bool checks = isCheckedBuild(settings);
  settings.getCodeGenOpts().PassBuilderCallbacks.emplace_back([&, checks](PassBuilder& builder) {
    builder.registerPipelineStartEPCallback([&](ModulePassManager& passes, OptimizationLevel) {
      if (language.CUDA) passes.addPass(CudaPass{{}, language});
    });
    if (isDebugBuild(settings.getPreprocessorOpts())) return addDebugPasses(builder, settings);
    if (checks) return addCheckingPasses(builder, language.CUDAIsDevice);
    if (!language.CUDAIsDevice) return;
    const bool fusesFreely = language.getDefaultFPContractMode() == clang::LangOptions::FPM_Fast;
    if (!tunedFile.empty()) addTuning(builder, tunedFile, fusesFreely);
    keepCopiesWide(builder);
  });
}

}  // namespace lockstep::compiler
