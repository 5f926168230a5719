#include "compiler/frontend/ir/passes.h"

#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Scalar/DCE.h>
#include <llvm/Transforms/Scalar/SROA.h>

#include "abi/checked_build.h"
#include "abi/debug_build.h"
#include "compiler/frontend/ir/checked_build.h"
#include "compiler/frontend/ir/debug_build.h"
#include "compiler/frontend/ir/steps.h"
#include "compiler/frontend/ir/tuned_build.h"
#include "compiler/frontend/modes.h"
#include "compiler/protocol.h"
#include "compiler/toolkit.h"
#include "compiler/tune/passes.h"
#include "compiler/tune/pipeline.h"

namespace lockstep::compiler {
namespace {

using namespace llvm;

struct PlainPass : PassInfoMixin<PlainPass> {
  std::function<void(Module&)> change;

  static bool isRequired() { return true; }

  PreservedAnalyses run(Module& module, ModuleAnalysisManager&) const {
    change(module);
    return PreservedAnalyses::none();
  }
};

/// `#pragma comment(lib, "cudart.lib")` is for Visual Studio, and gcc passes over it.
void ignoreLibraryPragmas(Module& module) {
  if (auto* libraries = module.getNamedMetadata("llvm.dependent-libraries")) {
    libraries->eraseFromParent();
  }
}

void addCheckingPasses(PassBuilder& builder, bool isDevice) {
  builder.registerPipelineStartEPCallback([=](ModulePassManager& passes, OptimizationLevel) {
    if (isDevice) passes.addPass(PlainPass{{}, markRegisterDemand});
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

void addOptimisingPasses(PassBuilder& builder, const clang::LangOptions& language,
                         const std::string& tunedFile) {
  const bool fusesFreely = language.getDefaultFPContractMode() == clang::LangOptions::FPM_Fast;
  if (!tunedFile.empty()) addTuning(builder, tunedFile, fusesFreely);
  keepCopiesWide(builder);
  tune::keepArraysInRegisters(builder);
  builder.registerOptimizerLastEPCallback([](ModulePassManager& passes, auto...) {
    passes.addPass(PlainPass{{}, tune::spareLongFunctions});
  });
}

}  // namespace

void addPasses(clang::CompilerInvocation& settings, const std::string& tunedFile) {
  const clang::LangOptions& language = settings.getLangOpts();
  const bool checks = defines(settings, abi::kCheckedBuildMacro);
  settings.getCodeGenOpts().PassBuilderCallbacks.emplace_back([&, checks](PassBuilder& builder) {
    builder.registerPipelineStartEPCallback([&](ModulePassManager& passes, OptimizationLevel) {
      passes.addPass(PlainPass{{}, ignoreLibraryPragmas});
      if (language.CUDAIsDevice) {
        const unsigned limit = numberOf(settings, kRegisterLimitMacro);
        passes.addPass(PlainPass{{}, [limit](Module& module) { boundKernels(module, limit); }});
      }
      if (language.CUDA)
        passes.addPass(PlainPass{{}, [&](Module& module) { adaptCudaModule(module, language); }});
    });
    if (defines(settings, abi::kDebugBuildMacro)) {
      addDebugPasses(builder, settings);
    } else if (checks) {
      addCheckingPasses(builder, language.CUDAIsDevice);
    } else if (language.CUDAIsDevice) {
      addOptimisingPasses(builder, language, tunedFile);
    }
    if (!language.CUDAIsDevice) return;
    builder.registerOptimizerLastEPCallback([](ModulePassManager& passes, auto...) {
      passes.addPass(PlainPass{{}, tune::keepIndicesWrapping});
    });
  });
}

}  // namespace lockstep::compiler
