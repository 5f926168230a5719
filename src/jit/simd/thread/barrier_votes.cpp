#include "abi/frame.h"
#include "jit/simd/thread/passes.h"

namespace lockstep::simd {

// Each thread adds its vote, reads the total and takes its vote back. That may overlap with the
// next use of the counter, since sums do not care about order.
void expandBarrierVotes(Function& kernel, Compilation& compilation) {
  for (CallInst* call : callsOf(kernel, Marker::BarrierCount)) {
    compilation.countsVotes = true;
    IRBuilder<> builder(call);
    Value* barrier = call->getArgOperand(0);
    Value* vote = builder.CreateZExt(call->getArgOperand(2), builder.getInt32Ty());
    Value* counter = builder.CreateAdd(
        builder.getInt32(offsetof(abi::GeneralFrame, votes)),
        builder.CreateShl(builder.CreateAnd(barrier, abi::kNamedBarriers - 1), 2));
    const auto add = [&](Value* amount) {
      builder.CreateAtomicRMW(AtomicRMWInst::Add, castAddress(builder, kFrame, counter), amount,
                              Align(4), AtomicOrdering::Monotonic);
    };
    const auto wait = [&] {
      createMarker(builder, Marker::Barrier, {barrier, call->getArgOperand(1)});
    };

    add(vote);
    wait();
    Value* total = builder.CreateLoad(builder.getInt32Ty(), castAddress(builder, kFrame, counter));
    wait();
    add(builder.CreateNeg(vote));
    replace(call, total);
  }
}

}  // namespace lockstep::simd
