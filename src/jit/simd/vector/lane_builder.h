// An IRBuilder that knows about lanes. It alone knows how a mask is represented.
#pragma once

#include "jit/simd/analysis/lane_layout.h"
#include "jit/simd/ir.h"
#include "jit/simd/target.h"

namespace lockstep::simd {

/// The lanes that are on: a vector of the builder's maskType(), or null for all.
using Mask = Value*;

class LaneBuilder : public IRBuilder<> {
 public:
  LaneBuilder(Function& function, const LaneLayout& layout, const Target& target);

  unsigned lanes() const { return lanes_; }
  /// The lanes of one register.
  unsigned pieceLanes() const { return pieceLanes_; }

  /// The vector that holds one `scalar` for each lane; for i1, a mask.
  FixedVectorType* wide(Type* scalar);
  FixedVectorType* maskType() { return wide(getInt1Ty()); }
  Value* splat(Value* scalar);
  /// Lane i gets `scalars[choice(i)]`.
  Value* spread(ArrayRef<Value*> scalars, function_ref<unsigned(unsigned)> choice);
  Constant* constants(Type* scalar, function_ref<uint64_t(unsigned)> value);

  Value* slice(Value* vector, unsigned first, unsigned count);
  Value* concatenate(ArrayRef<Value*> pieces);

  /// Conversions between masks, vectors of i1, and integers with a bit for each lane.
  Mask toMask(Value* flags);
  Value* toFlags(Mask mask);
  Value* toBits(Mask mask);
  Mask maskFromBits(Value* bits);

  Mask allLanes() { return Constant::getAllOnesValue(maskType()); }
  Mask noLanes() { return Constant::getNullValue(maskType()); }
  Mask both(Mask a, Mask b);
  Value* any(Mask mask);
  Value* any(Mask mask, const LaneSet& among);
  Value* all(Mask mask);
  Value* blend(Mask mask, Value* on, Value* off);

  BasicBlock* createBlock(const Twine& name = "");
  /// A variable of the function, which starts undefined. See promoteVariables().
  AllocaInst* createVariable(Type* type);
  Value* read(AllocaInst* variable) { return CreateLoad(variable->getAllocatedType(), variable); }

  /// A variable that holds `vector` as an array.
  AllocaInst* spill(Value* vector);

  /// An `if`. Returns the merged result of the arms, if they have one.
  Value* branch(Value* condition, function_ref<Value*()> likely, function_ref<Value*()> unlikely);

  /// Runs `body` on the operands of each lane that is on, in order, and returns the vector of its
  /// results. An operand may be a scalar. `unroll` trades size for speed if all lanes are on.
  Value* forEachLane(Mask mask, ArrayRef<Value*> operands, Type* result, bool unroll,
                     function_ref<Value*(ArrayRef<Value*>)> body);

 private:
  Mask spreadBits(ArrayRef<Value*> flags, function_ref<unsigned(unsigned)> choice);
  /// Joins the registers of a mask into one.
  Value* fold(Mask mask, Instruction::BinaryOps operation);

  Function& function_;
  unsigned lanes_;
  unsigned pieceLanes_;
  Type* maskElement_;
};

}  // namespace lockstep::simd
