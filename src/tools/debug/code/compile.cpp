#include "tools/debug/code/compile.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "jit/lower/lower.h"
#include "jit/simd/llvm_passes.h"
#include "jit/simd/pass_log.h"
#include "jit/simd/thread/passes.h"
#include "support/error.h"
#include "tools/debug/code/passes.h"

namespace lockstep::debug {
namespace {

/// vprintf and the like are wrappers around a service. Routines have no lines either.
void inlineSystemCalls(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    if (!function.hasFnAttribute(Attribute::AlwaysInline)) continue;
    for (User* user : to_vector(function.users())) {
      InlineFunctionInfo info;
      InlineFunction(*cast<CallInst>(user), info, false, nullptr, /*InsertLifetime=*/false);
    }
    function.eraseFromParent();
  }
}

/// Variables are in local memory, so this only gives PTX's registers to LLVM.
void promoteRegisters(Function& function) {
  removeUnreachableBlocks(function);
  // The prologue and the first line share a block. All others keep the order of the source.
  BasicBlock& entry = function.getEntryBlock();
  while (entry.getSingleSuccessor() && MergeBlockIntoPredecessor(entry.getSingleSuccessor())) {
  }
  simd::runLlvmPasses(function, "sroa<preserve-cfg>,dce");
}

void defineEntry(Function& kernel) {
  new GlobalVariable(*kernel.getParent(), kernel.getType(), true, GlobalValue::ExternalLinkage,
                     &kernel, abi::kKernelSymbol);
}

std::vector<char> emitObject(Module& module, const simd::Target& target) {
  static const bool kParsesAssembly = !InitializeNativeTargetAsmParser();
  if (!kParsesAssembly) throw InternalError("LLVM cannot read this CPU's assembly");
  for (Function* function : definitionsIn(module)) {
    function->addFnAttr("frame-pointer", "all");
    function->addFnAttr("no-jump-tables", "true");
  }
  // gdb cannot step over a call that passes through a stub of the linker's.
  module.setRtLibUseGOT();
  target.adopt(module);
  std::string problems;
  if (raw_string_ostream stream(problems); verifyModule(module, &stream)) {
    throw InternalError(problems.substr(0, 2000));
  }
  target.machine().setOptLevel(CodeGenOptLevel::None);
  return target.emitObject(module);
}

}  // namespace

CompiledKernel compile(const device::Function& function, const abi::Variant& variant) {
  LLVMContext context;
  Module module(function.source->name, context);
  const simd::Settings settings = simd::Settings::fromEnvironment();
  simd::PassLog log(module, settings.dump);
  const simd::Target target(settings);
  simd::Compilation compilation{variant, settings, target};
  compilation.reserveFrame(sizeof(abi::GeneralFrame));

  const Outlines outlines(function.module->source, context);
  Function& kernel = *lower::lowerKernel(function.module->source, function.source->name, module,
                                         variant, sourceHooks(outlines).get());
  log.after("lower");
  resolveIndirectCalls(module);
  inlineSystemCalls(module);
  for (Function* body : definitionsIn(module)) {
    promoteRegisters(*body);
    simd::expandBarrierVotes(*body, compilation);
  }
  log.after("simplify");

  CompiledKernel compiled;
  compiled.needs = makeNative(kernel, compilation);
  followCallingConvention(module);
  describeGlobals(module, outlines, function);
  defineEntry(kernel);
  log.after("native");
  compiled.frameBytes = compilation.frameBytes;
  compiled.object = emitObject(module, target);
  return compiled;
}

}  // namespace lockstep::debug
