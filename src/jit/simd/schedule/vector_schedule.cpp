// One function runs a whole block. Each region is a loop over the block's chunks, and leaves the
// number of the next region in the block's scalars.
#include "jit/simd/llvm_passes.h"
#include "jit/simd/regions/lane_choice.h"
#include "jit/simd/regions/order_chains.h"
#include "jit/simd/regions/thread_numbering.h"
#include "jit/simd/schedule/scaffold.h"
#include "jit/simd/schedule/schedules.h"
#include "jit/simd/thread/passes.h"
#include "jit/simd/vector/vectorise.h"
#include "support/language.h"

namespace lockstep::simd {
namespace {

/// Switches off the lanes of chunks that hang over the block.
void guardEdges(Function& region, const LaneLayout& layout) {
  const BasicBlock* unguarded = &region.getEntryBlock();
  for (const unsigned axis : {0, 1}) {
    if (layout.block[axis] % layout.step(axis) == 0) continue;
    guardRegion(region, [&](IRBuilder<>& builder) {
      return builder.CreateICmpULT(
          createMarker(builder, Marker::ThreadIndex, {builder.getInt32(axis)}),
          builder.getInt32(layout.block[axis]));
    });
  }
  if (&region.getEntryBlock() != unguarded) canonicalise(region);
}

/// Whether one thread can do the region's work for all: it only moves the block's scalars on.
bool isBookkeeping(Function& region) {
  return all_of(instructions(region), [](Instruction& instruction) {
    if (const auto access = Access::of(instruction)) {
      return access->space == kScalars || (isa<LoadInst>(instruction) && !instruction.isVolatile());
    }
    return markerOf(&instruction) != Marker::ThreadIndex &&
           markerOf(&instruction) != Marker::LinearThread && !instruction.mayHaveSideEffects();
  });
}

/// The line by which --explain names the region: that of its first access, if it has one.
std::string firstPlaceOf(Function& region) {
  for (Instruction& instruction : instructions(region)) {
    const auto access = Access::of(instruction);
    if (access && access->space < kFrame && access->space != Space::Parameter)
      return placeOf(instruction);
  }
  const auto hasLine = [](Instruction& instruction) {
    return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
  };
  const auto first = find_if(instructions(region), hasLine);
  return placeOf(first == inst_end(region) ? region.back().back() : *first);
}

class VectorSchedule {
 public:
  VectorSchedule(const Regions& regions, Compilation& compilation)
      : regions_(regions),
        compilation_(compilation),
        module_(*regions.list[0].function->getParent()),
        builder_(module_.getContext()),
        block_(createEntryPoint(module_, module_.getName(), {builder_.getPtrTy()})) {}

  Function* build() {
    builder_.SetInsertPoint(createBlock("entry"));
    Type* scalars = ArrayType::get(builder_.getInt8Ty(), regions_.scalarBytes);
    scalarsIn_ = builder_.CreateAlloca(scalars);
    scalarsOut_ = builder_.CreateAlloca(scalars);
    if (compilation_.countsVotes) clearVotes();
    const auto starts = map_to_vector(regions_.list, [&](const Region& region) {
      return createBlock(region.function->getName());
    });
    builder_.CreateBr(starts[0]);
    BasicBlock* done = createBlock("done");
    ReturnInst::Create(module_.getContext(), done);

    for (const auto [region, start] : zip(regions_.list, starts)) {
      builder_.SetInsertPoint(start);
      builder_.CreateMemCpy(scalarsIn_, Align(1), scalarsOut_, Align(1), regions_.scalarBytes);
      builder_.CreateStore(builder_.getInt32(abi::kExited), scalarsOut_);
      runOnAllChunks(*region.function, start == starts[0]);
      SwitchInst* next =
          builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), scalarsOut_), done);
      for (const uint32_t index : region.successors)
        next->addCase(builder_.getInt32(index), starts[index]);
    }
    for (CallInst* call : calls_) absorb(call);
    return block_;
  }

 private:
  BasicBlock* createBlock(const Twine& name) {
    return BasicBlock::Create(module_.getContext(), name, block_);
  }

  void clearVotes() {
    Value* field = builder_.CreateConstGEP1_64(builder_.getInt8Ty(), block_->getArg(0),
                                               offsetof(abi::BlockContext, frame));
    static_assert(offsetof(abi::GeneralFrame, votes) == 0);
    builder_.CreateMemSet(builder_.CreateLoad(builder_.getPtrTy(), field), builder_.getInt8(0),
                          sizeof(abi::GeneralFrame::votes), Align(4));
  }

  LaneLayout layOut(Function& region, bool isFirst) {
    const abi::Dim3 block = compilation_.variant.block;
    runLlvmPasses(region, "dce");
    if (isBookkeeping(region)) {
      canonicalise(region);
      return {{}, 1, 1};
    }

    const std::string place = firstPlaceOf(region);
    if (regions_.aliveFlags && !isFirst) {
      guardRegion(region, [&](IRBuilder<>& builder) {
        return builder.CreateIsNotNull(
            builder.CreateLoad(builder.getInt32Ty(), threadElement(builder, *regions_.aliveFlags)));
      });
    }
    const bool inWarps = needsWholeWarps(region, compilation_.settings);
    inWarps ? numberThreadsInOneDimension(region, block) : numberThreadsInTiles(region, block);
    canonicalise(region);
    const LaneLayout layout =
        inWarps ? LaneLayout::warps(block.volume()) : chooseLayout(region, compilation_);
    guardEdges(region, layout);
    if (compilation_.settings.allows(Optimisation::OrderChains))
      orderChains(region, compilation_.target.vectorRegisters());
    const std::string lanes = trn("from {1}: {0} lane", "from {1}: {0} lanes", layout.lanes, place);
    compilation_.explain(inWarps             ? tr("{0}, as warps", lanes)
                         : layout.transposed ? tr("{0}, along y", lanes)
                                             : lanes);
    return layout;
  }

  void runOnAllChunks(Function& region, bool isFirst) {
    const LaneLayout layout = layOut(region, isFirst);
    Function* chunk = vectorise(region, layout, compilation_);
    const auto along = [&](unsigned axis, function_ref<void(Value*)> body) {
      countUp(builder_, layout.step(axis), layout.block[axis], body);
    };
    along(2, [&](Value* z) {
      along(1, [&](Value* y) {
        along(0, [&](Value* x) {
          calls_.push_back(builder_.CreateCall(
              chunk, {block_->getArg(0), scalarsIn_, scalarsOut_, x, y, z, builder_.getInt32(0)}));
        });
      });
    });
  }

  const Regions& regions_;
  Compilation& compilation_;
  Module& module_;
  IRBuilder<> builder_;
  Function* block_;
  Value* scalarsIn_ = nullptr;
  Value* scalarsOut_ = nullptr;
  SmallVector<CallInst*> calls_;
};

}  // namespace

Function* buildVectorSchedule(const Regions& regions, Compilation& compilation) {
  return VectorSchedule(regions, compilation).build();
}

}  // namespace lockstep::simd
