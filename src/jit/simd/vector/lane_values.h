// What stands for each value of the thread's function in the vectorised one.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "jit/simd/analysis/shape_analysis.h"
#include "jit/simd/vector/lane_builder.h"

namespace lockstep::simd {

/// A value has a scalar for each group's leader unless it is varying, and a vector if it is varying
/// or its shape assumes that nothing wraps. Both are kept in one list, the vector last.
using Forms = SmallVector<Value*, 2>;

inline bool needsVector(const Shape& shape) { return shape.isVarying() || shape.assumesNoWrap; }

/// A block may be emitted several times, with and without a mask. So values travel between blocks
/// in variables, which LLVM later turns back into SSA form.
class LaneValues {
 public:
  LaneValues(LaneBuilder& builder, const ShapeAnalysis& shapes)
      : builder_(builder), shapes_(shapes) {}

  void define(const Value* value, Forms forms) { local_[value] = std::move(forms); }
  /// Defines a value from its vector, whatever its shape.
  void defineFromVector(const Value* value, Value* vector);

  /// One lane of a value that is not varying.
  Value* lane(Value* value, unsigned lane);
  Value* vector(Value* value);
  /// The scalar of a uniform value, else the vector.
  Value* narrowest(Value* value);
  /// The forms of `value` as if it had `shape`, which must be no stronger than its own.
  Forms as(Value* value, const Shape& shape);

  SmallVector<Type*, 2> formTypes(const Value* value);

  /// Ends an emitted copy of a source block.
  void endBlock();
  /// Says that nothing defined in `loop` is needed any more, so that nothing stays in a register.
  void forget(const Loop& loop);
  void finish();

 private:
  /// A place in the new function at which variables may have to be set.
  struct Checkpoint {
    Instruction* place;
    MapVector<const Value*, Forms> definitions;
    const Loop* forgotten;
  };

  Value* form(const Value* value, unsigned index);
  Instruction* markPlace();

  LaneBuilder& builder_;
  const ShapeAnalysis& shapes_;
  MapVector<const Value*, Forms> local_;
  MapVector<const Value*, SmallVector<AllocaInst*, 2>> variables_;
  SmallVector<Checkpoint, 0> checkpoints_;
};

}  // namespace lockstep::simd
