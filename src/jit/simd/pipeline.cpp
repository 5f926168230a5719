#include "jit/simd/pipeline.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Target/TargetMachine.h>

#include "jit/simd/descriptor.h"
#include "jit/simd/effort.h"
#include "jit/simd/llvm_passes.h"
#include "jit/simd/pass_log.h"
#include "jit/simd/regions/schedule_choice.h"
#include "jit/simd/regions/thread_numbering.h"
#include "jit/simd/split_blocks.h"
#include "jit/simd/thread/passes.h"
#include "jit/simd/vector/vectorise.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::simd {
namespace {

/// From PTX's form to one function in canonical form, with everything that a thread does.
void prepareThread(Function& kernel, Compilation& compilation, PassLog& log) {
  detachRoutines(*kernel.getParent(), compilation);
  inlineCalls(kernel);
  log.after("inline");
  const uint32_t localBytes = flattenCalls(kernel, compilation);
  log.after("flatten");
  specialise(kernel, compilation.variant.block);
  simplifyThread(kernel);
  log.after("simplify");

  // From here on LLVM must not rearrange the thread's code: canonical form would be lost.
  separateComparisons(kernel);
  canonicalise(kernel);
  proveAlignment(kernel, compilation);
  proveSpaces(kernel, compilation.variant.leastSharedBytes);
  if (compilation.target.reordersLoads()) orderLoadsAfterSignals(kernel);
  placeLocals(kernel, localBytes, compilation);
  expandBarrierVotes(kernel, compilation);
  log.after("canonicalise");
}

std::optional<std::string> reasonForGeneralSchedule(Function& kernel,
                                                    const Compilation& compilation) {
  if (compilation.settings.forceGeneral) return tr("LOCKSTEP_SCHEDULE asks for it");
  if (kernel.hasFnAttribute(lower::kHopperAttribute) || compilation.variant.hasClusters)
    return tr("it uses a cluster, bulk copies or wgmma");
  if (!isReducible(kernel)) return tr("calls or jumps lead into the middle of a loop");
  return obstacleToVectorSchedule(kernel, compilation);
}

void vectoriseRoutines(Compilation& compilation) {
  const LaneLayout warp = LaneLayout::warps(alignTo(compilation.threads(), abi::kWarpSize));
  for (Function*& routine : compilation.routines) {
    numberThreadsInOneDimension(*routine, compilation.variant.block);
    canonicalise(*routine);
    routine = vectorise(*routine, warp, compilation);
  }
}

Effort schedule(Function& kernel, Compilation& compilation, PassLog& log) {
  Module& module = *kernel.getParent();
  const auto reason = reasonForGeneralSchedule(kernel, compilation);
  auto& explanation = compilation.explanation;
  explanation.insert(explanation.begin(),
                     reason ? tr("general schedule: {0}", *reason) : tr("vector schedule"));

  for (const abi::KnownArgument& pitch : compilation.variant.knownArguments)
    compilation.explain(tr("made for a row length of {0}, which is an argument", pitch.value));
  if (!reason && compilation.settings.allows(Optimisation::SplitInductions))
    splitInductions(kernel);
  const Regions regions =
      extractRegions(kernel, reason ? cutAtEveryWait(kernel) : cutAtBarriers(kernel), compilation);
  const Effort effort = chooseEffort(regions, compilation);
  log.after("regions");
  // Lanes that are off may look a little past the last array.
  compilation.reserveFrame(abi::kSharedPadding);

  // From here on the code is for whole chunks, and for the host's memory.
  vectoriseRoutines(compilation);
  if (reason) {
    defineKernel(module, nullptr, buildGeneralSchedule(regions, compilation), compilation);
  } else {
    defineKernel(module, buildVectorSchedule(regions, compilation), {}, compilation);
  }
  log.after("vectorise");
  return effort;
}

void verify(const Module& module) {
  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(module, &stream)) throw InternalError(problems.substr(0, 2000));
}

}  // namespace

std::vector<char> compileKernel(const ThreadIrSource& source, const abi::Variant& variant,
                                const Settings& settings) {
  LLVMContext context;
  context.setDiscardValueNames(settings.dump.empty());
  Module module("kernel", context);
  PassLog log(module, settings.dump);
  const Target target(settings);
  Compilation compilation{variant, settings, target};
  compilation.reserveFrame(sizeof(abi::GeneralFrame));

  Function& kernel = *source(module);
  module.setModuleIdentifier(kernel.getName());
  module.setDataLayout(std::string(lower::kThreadDataLayout) + "-p7:32:32-p8:32:32");
  log.after("lower");
  prepareThread(kernel, compilation, log);
  const Effort effort = schedule(kernel, compilation, log);

  target.adopt(module);
  attachLineTables(module);
  verify(module);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    target.tune(function);
    if (effort.optimisesIr) simplifyLanes(function, target);
    splitLongBlocks(function);
  }
  log.after("clean");
  if (!effort.optimisesMachineCode) target.machine().setOptLevel(CodeGenOptLevel::None);
  if (log.shows("assembly")) log.after("assembly", target.emitAssembly(module));
  std::vector<char> object = target.emitObject(module);
  log.after("object", std::to_string(object.size()) + " bytes\n");
  return object;
}

}  // namespace lockstep::simd
