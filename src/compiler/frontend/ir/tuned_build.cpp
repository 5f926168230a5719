#include "compiler/frontend/ir/tuned_build.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Signals.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/frontend/ir/steps.h"
#include "compiler/tune/pipeline.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

using namespace llvm;

/// A process of its own has a copy of the module and a second core, and its failure costs only
/// speed.
void startTuning(Module& module, const std::string& file, bool fusesFreely) {
  if (fork() != 0) return;
  // LLVM's handlers would delete the parent's output.
  sys::unregisterHandlers();
  remove_fatal_error_handler();
  install_fatal_error_handler([](void*, const char*, bool) { std::_Exit(EXIT_FAILURE); });
  try {
    writeFile(file, tune::tunedPtx(module, {fusesFreely, keepCopiesWide}));
  } catch (const std::exception& error) {
    report(error.what());
    std::_Exit(EXIT_FAILURE);
  }
  std::_Exit(EXIT_SUCCESS);
}

struct TuningPass : PassInfoMixin<TuningPass> {
  std::string file;
  bool fusesFreely;

  PreservedAnalyses run(Module& module, ModuleAnalysisManager&) const {
    startTuning(module, file, fusesFreely);
    return PreservedAnalyses::all();
  }
};

}  // namespace

void addTuning(PassBuilder& builder, const std::string& tunedFile, bool fusesFreely) {
  builder.registerPipelineStartEPCallback([=](ModulePassManager& passes, OptimizationLevel level) {
    if (level == OptimizationLevel::O3) passes.addPass(TuningPass{{}, tunedFile, fusesFreely});
  });
}

void finishTuning(const std::string& tunedFile, bool hasCompiled) {
  for (int status = 0; !tunedFile.empty() && wait(&status) > 0;) {
    if (status == 0) continue;
    unlink(tunedFile.c_str());
    if (hasCompiled)
      report(tr("tuning this file for GPUs has failed; they will run its portable code"));
  }
}

}  // namespace lockstep::compiler
