// Each region becomes an abi::Region::run. The choice of the next one is the device's.
#include "jit/simd/regions/lane_choice.h"
#include "jit/simd/regions/thread_numbering.h"
#include "jit/simd/schedule/scaffold.h"
#include "jit/simd/schedule/schedules.h"
#include "jit/simd/thread/passes.h"
#include "jit/simd/vector/vectorise.h"

namespace lockstep::simd {
namespace {

Function* buildWarpRegion(Function& region, Compilation& compilation) {
  guardRegion(region, [](IRBuilder<>& builder) {
    Value* lane =
        builder.CreateAnd(createMarker(builder, Marker::LinearThread), abi::kWarpSize - 1);
    Value* ownBit = builder.CreateShl(builder.getInt32(1), lane);
    return builder.CreateIsNotNull(
        builder.CreateAnd(createMarker(builder, Marker::ScheduledLanes), ownBit));
  });
  numberThreadsInOneDimension(region, compilation.variant.block);
  canonicalise(region);

  Module& module = *region.getParent();
  IRBuilder<> builder(module.getContext());
  Function* run =
      createEntryPoint(module, module.getName() + "." + region.getName(),
                       {builder.getPtrTy(), builder.getInt32Ty(), builder.getInt32Ty()});
  const LaneLayout layout = chooseLayoutWithinWarp(region, compilation);
  Function* chunk = vectorise(region, layout, compilation);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "entry", run));
  Value *none = ConstantPointerNull::get(builder.getPtrTy()), *zero = builder.getInt32(0);
  CallInst* call = nullptr;
  countUp(builder, layout.lanes, abi::kWarpSize, [&](Value* lane) {
    Value* first = builder.CreateAdd(run->getArg(1), lane);
    call =
        builder.CreateCall(chunk, {run->getArg(0), none, none, first, zero, zero, run->getArg(2)});
  });
  builder.CreateRetVoid();
  absorb(call);
  return run;
}

}  // namespace

SmallVector<WarpRegion> buildGeneralSchedule(const Regions& regions, Compilation& compilation) {
  return map_to_vector(regions.list, [&](const Region& region) {
    return WarpRegion{buildWarpRegion(*region.function, compilation), region.wait};
  });
}

}  // namespace lockstep::simd
