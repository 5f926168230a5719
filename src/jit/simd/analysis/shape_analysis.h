// Gives every value of a function its Shape, and finds where lanes can part.
#pragma once

#include "jit/simd/analysis/flow.h"
#include "jit/simd/analysis/shape.h"

namespace lockstep::simd {

/// A shape holds among the lanes that run an instruction together. The function must be in
/// canonical form, so that a value leaves a loop only through a phi.
class ShapeAnalysis {
 public:
  enum class Mode {
    Chunk,  ///< What is certain among the lanes of one chunk.
    Block,  ///< What is the same for the whole block: shapes are uniform or varying.
    Guess,  ///< What is likely in one chunk, as that a clamped index is not at its limit.
  };

  ShapeAnalysis(const Flow& flow, const LaneLayout& layout, Mode mode = Mode::Chunk);

  static ShapeAnalysis acrossBlock(const Flow& flow) { return {flow, {{}, 2, 2}, Mode::Block}; }

  Shape of(const Value* value) const;
  bool isUniform(const Value* value) const { return of(value).isUniform(); }

  /// What follows the block's branch, or null if lanes always agree on it.
  const Divergence* divergenceAt(const BasicBlock* block) const;
  bool isDivergent(const Loop* loop) const { return divergentLoops_.contains(loop); }

 private:
  bool visit(BasicBlock* block);
  Shape shapeOfPhi(const PHINode& phi) const;
  Shape shapeOfInstruction(Instruction& instruction) const;
  Shape shapeOfMarker(Marker marker, const Instruction& call, ArrayRef<Shape> operands) const;
  std::optional<Shape> guessTable(Instruction& load) const;
  Shape guess(const Instruction& instruction, ArrayRef<Shape> operands) const;

  const Flow& flow_;
  LaneLayout layout_;
  Mode mode_;
  DenseMap<const Value*, Shape> shapes_;
  DenseMap<const BasicBlock*, Divergence> divergences_;
  SmallPtrSet<const BasicBlock*, 8> joins_;
  SmallPtrSet<const Loop*, 4> divergentLoops_;
};

}  // namespace lockstep::simd
