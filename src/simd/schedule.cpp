#include "simd/schedule.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include "simd/regions/lane_choice.h"
#include "simd/regions/order_chains.h"
#include "simd/regions/thread_numbering.h"
#include "simd/thread/passes.h"
#include "simd/vector/vectorise.h"
#include "support/language.h"

namespace lockstep::simd {
namespace {

/// Makes threads for which `isOn` is false leave `region` at once.
void guardRegion(Function& region, function_ref<Value*(IRBuilder<>&)> isOn) {
  LLVMContext& context = region.getContext();
  BasicBlock* body = &region.getEntryBlock();
  IRBuilder<> builder(BasicBlock::Create(context, "guard", &region, body));
  BasicBlock* off = BasicBlock::Create(context, "off", &region);
  ReturnInst::Create(context, off);
  builder.CreateCondBr(isOn(builder), body, off);
}

void guardEdges(Function& region, const LaneLayout& layout) {
  for (const unsigned axis : {0, 1}) {
    if (layout.block[axis] % layout.step(axis) == 0) continue;
    guardRegion(region, [&](IRBuilder<>& builder) {
      return builder.CreateICmpULT(
          createMarker(builder, Marker::ThreadIndex, {builder.getInt32(axis)}),
          builder.getInt32(layout.block[axis]));
    });
    canonicalise(region);
  }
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

Function* createEntryPoint(Module& module, const Twine& name, ArrayRef<Type*> parameters) {
  return Function::Create(
      FunctionType::get(Type::getVoidTy(module.getContext()), parameters, false),
      Function::InternalLinkage, name, module);
}

/// Emits `body` for 0, `step`, 2 * `step` and so on below `end`.
void countUp(IRBuilder<>& builder, unsigned step, unsigned end, function_ref<void(Value*)> body) {
  if (step >= end) return body(builder.getInt32(0));
  BasicBlock* before = builder.GetInsertBlock();
  auto* top = BasicBlock::Create(builder.getContext(), "chunk", before->getParent());
  builder.CreateBr(top);
  builder.SetInsertPoint(top);
  PHINode* index = builder.CreatePHI(builder.getInt32Ty(), 2);
  body(index);
  Value* next = builder.CreateAdd(index, builder.getInt32(step), "", true, true);
  index->addIncoming(builder.getInt32(0), before);
  index->addIncoming(next, builder.GetInsertBlock());
  auto* after = BasicBlock::Create(builder.getContext(), "", before->getParent());
  builder.CreateCondBr(builder.CreateICmpULT(next, builder.getInt32(end)), top, after);
  builder.SetInsertPoint(after);
}

void absorb(CallInst* call) {
  Function* callee = call->getCalledFunction();
  InlineFunctionInfo info;
  InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false);
  callee->eraseFromParent();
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
    canonicalise(region);
    if (isBookkeeping(region)) return {{}, 1, 1};

    const std::string place = firstPlaceOf(region);
    if (regions_.aliveFlags && !isFirst) {
      guardRegion(region, [&](IRBuilder<>& builder) {
        return builder.CreateIsNotNull(
            builder.CreateLoad(builder.getInt32Ty(), threadElement(builder, *regions_.aliveFlags)));
      });
    }
    const bool inWarps = needsWholeWarps(region);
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

  static std::string firstPlaceOf(Function& region) {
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

Function* buildVectorSchedule(const Regions& regions, Compilation& compilation) {
  return VectorSchedule(regions, compilation).build();
}

SmallVector<WarpRegion> buildGeneralSchedule(const Regions& regions, Compilation& compilation) {
  return map_to_vector(regions.list, [&](const Region& region) {
    return WarpRegion{buildWarpRegion(*region.function, compilation), region.wait};
  });
}

}  // namespace lockstep::simd
