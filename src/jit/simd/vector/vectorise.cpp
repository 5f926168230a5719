#include "jit/simd/vector/vectorise.h"

#include "jit/simd/analysis/cost.h"
#include "jit/simd/llvm_passes.h"
#include "jit/simd/variables.h"
#include "jit/simd/vector/chunk.h"

namespace lockstep::simd {
namespace {

/// LLVM's time explodes on more machine instructions than this in a region.
constexpr unsigned kRoomyInstructions = 1200;

}  // namespace

Chunk::Chunk(Function& region, Function& output, const LaneLayout& layout, Compilation& compilation)
    : compilation(compilation),
      layout(layout),
      output(output),
      flow(region),
      shapes(flow, layout),
      builder(output, layout, compilation.target),
      values(builder, shapes),
      hasRoom(!region.hasMinSize() &&
              estimateCost(flow, shapes, layout, compilation.target).instructions <=
                  kRoomyInstructions) {}

Value* Chunk::contextField(Type* type, size_t offset) {
  // The entry block serves the whole function.
  IRBuilder<> entry(output.getEntryBlock().getTerminator());
  LoadInst* field = entry.CreateLoad(
      type, entry.CreateConstInBoundsGEP1_64(entry.getInt8Ty(), output.getArg(kContext), offset));
  field->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(output.getContext(), {}));
  return field;
}

const ShapeAnalysis& Chunk::guesses() {
  if (!guesses_) guesses_.emplace(flow, layout, ShapeAnalysis::Mode::Guess);
  return *guesses_;
}

Function* vectorise(Function& region, const LaneLayout& layout, Compilation& compilation) {
  IRBuilder<> types(region.getContext());
  Type *pointer = types.getPtrTy(), *word = types.getInt32Ty();
  Function* output = Function::Create(
      FunctionType::get(types.getVoidTy(), {pointer, pointer, pointer, word, word, word, word},
                        false),
      Function::InternalLinkage, region.getName() + ".lanes", region.getParent());
  {
    Chunk chunk(region, *output, layout, compilation);
    emitControlFlow(chunk);
    chunk.values.finish();
  }
  if (!region.hasOptNone()) promoteVariables(*output, Lifetime::OneIteration);
  runLlvmPasses(*output, region.hasOptNone() ? "dce" : "adce");
  region.eraseFromParent();
  return output;
}

}  // namespace lockstep::simd
