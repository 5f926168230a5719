#include "compiler/tune/pipeline.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include "abi/image.h"
#include "compiler/tune/merge_blocks.h"
#include "compiler/tune/passes.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::tune {
namespace {

/// Merged forms lengthen the driver's compilation of their file, so a file has only so many.
constexpr size_t kMostMergedInstructions = 8000;

/// For measuring each pass alone.
Strings passesLeftOut() {
  const Strings all = {"join-exits",      "math",         "merge-blocks", "roots",
                       "share-addresses", "small-arrays", "sums",         "unroll"};
  const Strings named = lockstep::split(environmentText("LOCKSTEP_UNTUNE").value_or(""), ',');
  for (const std::string& name : named) {
    if (!name.empty() && !is_contained(all, name))
      throw UserError(tr("LOCKSTEP_UNTUNE names '{0}', which is not one of {1}", name,
                         lockstep::join(all, ", ")));
  }
  return named;
}

std::unique_ptr<TargetMachine> machineFor(const Function& kernel, const Settings& settings) {
  TargetOptions options;
  if (settings.fusesFreely) options.AllowFPOpFusion = FPOpFusion::Fast;
  const Triple& triple = kernel.getParent()->getTargetTriple();
  std::string problem;
  const Target* target = TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr) throw InternalError(problem);
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, kernel.getFnAttribute("target-cpu").getValueAsString(),
      kernel.getFnAttribute("target-features").getValueAsString(), options, std::nullopt,
      std::nullopt, CodeGenOptLevel::Aggressive));
}

void chooseMathForGpus(Module& module) {
  if (Function* answer = module.getFunction(kIsForGpu); answer && !answer->isDeclaration())
    answer->getEntryBlock().getTerminator()->setOperand(0,
                                                        ConstantInt::getTrue(module.getContext()));
  // The build makes all of the library inline, and leaves this mark on what is better called.
  for (Function& function : module) {
    if (!function.hasFnAttribute(Attribute::Cold) || !function.getName().contains("__lockstep"))
      continue;
    function.removeFnAttr(Attribute::AlwaysInline);
    function.addFnAttr(Attribute::NoInline);
  }
}

struct Step : PassInfoMixin<Step> {
  std::function<void()> perform;

  PreservedAnalyses run(Module&, ModuleAnalysisManager&) const {
    perform();
    return PreservedAnalyses::none();
  }
};

struct ArraysInRegisters : PassInfoMixin<ArraysInRegisters> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) {
    unrollOverSmallArrays(function, analyses);
    return PreservedAnalyses::none();
  }
};

class Pipeline {
 public:
  Pipeline(Module& module, TargetMachine& machine, const Settings& settings)
      : module_(module), machine_(machine), builder_(&machine, vectorising()) {
    settings.addPasses(builder_);
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(callGraphs_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, callGraphs_, modules_);
  }

  std::string runPlain() {
    keepArraysInRegisters(builder_);
    builder_.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(module_, modules_);
    return assemble();
  }

  std::string runTuned() {
    builder_.registerOptimizerEarlyEPCallback([this](ModulePassManager& passes, auto...) {
      passes.addPass(Step{{}, [this] { restructure(); }});
    });
    if (allows("math")) chooseMathForGpus(module_);
    if (allows("roots")) holdRoots(module_);
    builder_.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(module_, modules_);
    // These come last, because LLVM's clean-ups would undo them.
    releaseRoots(module_);
    runLlvm("instsimplify");
    if (allows("share-addresses")) onEachFunction(shareAddresses);
    runLlvm("early-cse,adce");
    return manifest_ + assemble();
  }

 private:
  /// Within LLVM's pipeline: after inlining, and before loops of unknown count are unrolled.
  void restructure() {
    onEachFunction([&](Function& function) {
      unrollWhole(function, functions_);
      if (allows("small-arrays")) unrollOverSmallArrays(function, functions_);
    });
    // The ways that pow() has for constant arguments would count towards a loop's size.
    runLlvm("lower-constant-intrinsics,simplifycfg,instcombine<no-verify-fixpoint>,loop-simplify");
    if (allows("join-exits")) onEachFunction(joinExits);
    if (allows("roots")) onEachFunction(simplifyRoots);
    runLlvm("early-cse,adce");
    if (allows("merge-blocks")) addMergedKernels();
    runLlvm("loop-simplify,lcssa");
    if (allows("sums")) {
      onEachFunction([&](Function& function) { keepSumsInRegisters(function, functions_); });
      runLlvm("loop-mssa(licm<allowspeculation>),loop-simplify,lcssa");
    }
    if (allows("unroll"))
      onEachFunction([&](Function& function) { planLoops(function, functions_); });
  }

  bool allows(StringRef pass) const { return !is_contained(leftOut_, pass); }

  static PipelineTuningOptions vectorising() {
    PipelineTuningOptions options;
    options.SLPVectorization = true;
    return options;
  }

  void onEachFunction(function_ref<void(Function&)> pass) {
    for (Function& function : module_) {
      if (function.isDeclaration()) continue;
      pass(function);
      functions_.invalidate(function, PreservedAnalyses::none());
    }
  }

  void runLlvm(StringRef pipeline, Function& function) {
    FunctionPassManager passes;
    cantFail(builder_.parsePassPipeline(passes, pipeline));
    passes.run(function, functions_);
  }

  void runLlvm(StringRef pipeline) {
    onEachFunction([&](Function& function) { runLlvm(pipeline, function); });
  }

  void addMergedKernels() {
    size_t added = 0;
    for (Function* kernel : to_vector(make_pointer_range(make_filter_range(module_, isKernel)))) {
      const auto merged = added < kMostMergedInstructions ? mergeBlocks(*kernel) : std::nullopt;
      if (!merged) continue;
      runLlvm("sroa<modify-cfg>,early-cse,simplifycfg,instcombine<no-verify-fixpoint>",
              *merged->function);
      added += merged->function->getInstructionCount();
      raw_string_ostream(manifest_)
          << abi::kMergedMark << kernel->getName() << ' ' << merged->factor << ' '
          << kernel->arg_size() << ' ' << merged->dynamicCopies << ' ' << merged->waves << '\n';
    }
  }

  std::string assemble() {
    std::string problems;
    if (raw_string_ostream log(problems); verifyModule(module_, &log)) {
      throw InternalError(problems);
    }
    keepIndicesWrapping(module_);
    spareLongFunctions(module_);
    SmallString<0> text;
    raw_svector_ostream stream(text);
    legacy::PassManager passes;
    machine_.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile);
    passes.run(module_);
    return std::string(text);
  }

  Module& module_;
  TargetMachine& machine_;
  LoopAnalysisManager loops_;
  FunctionAnalysisManager functions_;
  CGSCCAnalysisManager callGraphs_;
  ModuleAnalysisManager modules_;
  PassBuilder builder_;
  std::string manifest_;
  const Strings leftOut_ = passesLeftOut();
};

std::string compile(Module& module, const Settings& settings, std::string (Pipeline::*run)()) {
  const auto kernel = find_if(module, isKernel);
  if (kernel == module.end()) return {};
  StripDebugInfo(module);
  const std::unique_ptr<TargetMachine> machine = machineFor(*kernel, settings);
  return (Pipeline(module, *machine, settings).*run)();
}

}  // namespace

void keepArraysInRegisters(PassBuilder& builder) {
  builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager& passes, OptimizationLevel level, auto...) {
        if (level == OptimizationLevel::O3)
          passes.addPass(createModuleToFunctionPassAdaptor(ArraysInRegisters()));
      });
}

std::string tunedPtx(Module& module, const Settings& settings) {
  return compile(module, settings, &Pipeline::runTuned);
}

std::string plainPtx(Module& module) {
  return compile(module, {true, [](PassBuilder&) {}}, &Pipeline::runPlain);
}

}  // namespace lockstep::tune
