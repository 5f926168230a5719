#include "jit/simd/analysis/shape_analysis.h"
#include "jit/simd/thread/passes.h"

namespace lockstep::simd {
namespace {

bool holdsBarrier(const Loop& loop) {
  return any_of(loop.blocks(), [](BasicBlock* block) {
    return any_of(*block, [](Instruction& call) { return markerOf(&call) == Marker::Barrier; });
  });
}

/// The uniform terms by which `phi` grows in an iteration, if that is all that happens to it.
std::optional<SmallVector<Value*>> stepsOf(PHINode& phi, const Loop& loop,
                                           const ShapeAnalysis& shapes) {
  SmallVector<Value*> steps;
  Value* value = phi.getIncomingValueForBlock(loop.getLoopLatch());
  while (value != &phi) {
    if (!isAddition(value)) return std::nullopt;
    auto* sum = cast<Instruction>(value);
    const unsigned step = shapes.isUniform(sum->getOperand(1)) ? 1 : 0;
    if (!shapes.isUniform(sum->getOperand(step))) return std::nullopt;
    steps.push_back(sum->getOperand(step));
    value = sum->getOperand(1 - step);
  }
  return steps;
}

struct Induction {
  PHINode* phi;
  const Loop* loop;
  SmallVector<Value*> steps;
};

void split(const Induction& induction) {
  const auto& [phi, loop, steps] = induction;
  IRBuilder<> builder(phi);
  PHINode* counter = builder.CreatePHI(phi->getType(), 2);
  counter->addIncoming(Constant::getNullValue(phi->getType()), loop->getLoopPreheader());
  builder.SetInsertPoint(loop->getLoopLatch()->getTerminator());
  Value* next = counter;
  for (Value* step : steps) next = builder.CreateAdd(next, step);
  counter->addIncoming(next, loop->getLoopLatch());

  builder.SetInsertPoint(phi->getParent()->getFirstInsertionPt());
  replace(phi, builder.CreateAdd(phi->getIncomingValueForBlock(loop->getLoopPreheader()), counter));
}

}  // namespace

void splitInductions(Function& kernel) {
  const Flow flow(kernel);
  const auto shapes = ShapeAnalysis::acrossBlock(flow);
  SmallVector<Induction> inductions;
  for (const Loop* loop : flow.loops().getLoopsInPreorder()) {
    if (!holdsBarrier(*loop)) continue;
    for (PHINode& phi : loop->getHeader()->phis()) {
      if (!phi.getType()->isIntegerTy() || shapes.isUniform(&phi)) continue;
      if (auto steps = stepsOf(phi, *loop, shapes)) inductions.push_back({&phi, loop, *steps});
    }
  }
  for (const Induction& induction : inductions) split(induction);
}

}  // namespace lockstep::simd
