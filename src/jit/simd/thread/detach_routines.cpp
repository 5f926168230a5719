// A tensor-core kernel holds dozens of mma, each worth 600 machine instructions. Inlined they would
// take a minute to compile, so their routine is vectorised once, for a whole warp, and called. Its
// words pass through arrays in the frame, which makes it a region like any other:
//
//     d = routine(a, b);    ==>    frame.a[t] = a; frame.b[t] = b; Routine(0); d = frame.d[t];
#include "jit/simd/llvm_passes.h"
#include "jit/simd/thread/passes.h"

namespace lockstep::simd {
namespace {

/// An array in the frame, with a word for every lane of every warp.
class Channel {
 public:
  Channel(Type* word, Compilation& compilation)
      : word_(word),
        bytes_(word->getIntegerBitWidth() / 8),
        start_(compilation.reserveFrame(bytes_ * alignTo(compilation.threads(), abi::kWarpSize))) {}

  Value* read(IRBuilder<>& builder) const {
    return builder.CreateLoad(word_, threadElement(builder, start_, bytes_));
  }
  void write(IRBuilder<>& builder, Value* value) const {
    builder.CreateStore(value, threadElement(builder, start_, bytes_));
  }

 private:
  Type* word_;
  unsigned bytes_;
  uint32_t start_;
};

void detach(Function& routine, Compilation& compilation) {
  SmallVector<Channel> inputs, results;
  for (const Argument& input : routine.args()) inputs.emplace_back(input.getType(), compilation);
  const Type* words = routine.getReturnType();
  while (results.size() < words->getArrayNumElements())
    results.emplace_back(words->getArrayElementType(), compilation);

  for (User* user : to_vector(routine.users())) {
    auto* call = cast<CallInst>(user);
    IRBuilder<> builder(call);
    for (const auto [channel, input] : zip(inputs, call->args())) channel.write(builder, input);
    createMarker(builder, Marker::Routine, {builder.getInt32(compilation.routines.size())});
    for (User* taker : to_vector(call->users())) {
      auto* result = cast<ExtractValueInst>(taker);
      builder.SetInsertPoint(result);
      replace(result, results[result->getIndices()[0]].read(builder));
    }
    call->eraseFromParent();
  }

  IRBuilder<> builder(routine.getContext());
  Function* region = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                      Function::InternalLinkage, "", routine.getParent());
  region->takeName(&routine);
  region->splice(region->end(), &routine);
  builder.SetInsertPoint(&region->front().front());
  for (const auto [channel, input] : zip(inputs, routine.args()))
    input.replaceAllUsesWith(channel.read(builder));
  Instruction* end = region->back().getTerminator();
  builder.SetInsertPoint(end);
  for (const auto [index, channel] : enumerate(results))
    channel.write(builder, builder.CreateExtractValue(end->getOperand(0), index));
  builder.CreateRetVoid();
  end->eraseFromParent();
  routine.eraseFromParent();
  runLlvmPasses(*region, "early-cse");
  compilation.routines.push_back(region);
}

}  // namespace

void detachRoutines(Module& module, Compilation& compilation) {
  for (Function& function : make_early_inc_range(module)) {
    if (function.hasFnAttribute(lower::kRoutineAttribute)) detach(function, compilation);
  }
}

}  // namespace lockstep::simd
