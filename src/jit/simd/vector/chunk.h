// The state of one region's vectorisation, and the emitters that share it.
#pragma once

#include "jit/simd/analysis/shape_analysis.h"
#include "jit/simd/vector/lane_values.h"
#include "jit/simd/vector/vectorise.h"

namespace lockstep::simd {

struct Chunk {
  Chunk(Function& region, Function& output, const LaneLayout& layout, Compilation& compilation);

  bool allows(Optimisation optimisation) const { return compilation.settings.allows(optimisation); }
  /// Reads a field of abi::BlockContext.
  Value* contextField(Type* type, size_t offset);
  /// The likely shapes, which are worked out on first use.
  const ShapeAnalysis& guesses();

  Compilation& compilation;
  const LaneLayout layout;
  Function& output;
  const Flow flow;
  const ShapeAnalysis shapes;
  LaneBuilder builder;
  LaneValues values;
  /// Whether the region is small enough for code that is fast rather than short.
  const bool hasRoom;

 private:
  std::optional<ShapeAnalysis> guesses_;
};

// Unless it says otherwise, an emitter may assume that some lane of its mask is on.

/// Also correct if no lane is on.
void emitArithmetic(Chunk& chunk, Instruction& instruction, Mask mask);
void emitCall(Chunk& chunk, CallInst& call, Mask mask);
/// The first argument is the context.
CallInst* callService(LaneBuilder& builder, StringRef symbol, Type* result,
                      ArrayRef<Value*> arguments);
void emitWarpOperation(Chunk& chunk, CallInst& call, Marker marker, Mask mask);
void emitAtomic(Chunk& chunk, const Access& access, Mask mask);

/// Loads or stores of one type, at constant distances from the first one's address.
struct Bundle {
  SmallVector<Access, 1> accesses;
  SmallVector<int64_t, 1> distances;
};

/// The groups of lanes that one scalar load or store serves. Varying if vectors are needed.
Shape scalarShape(const Chunk& chunk, const Access& access);

/// The bundle that is emitted in place of each load or store of `block`. It is empty if another
/// member's place serves.
DenseMap<const Instruction*, Bundle> findBundles(Chunk& chunk, BasicBlock& block);
void emitBundle(Chunk& chunk, const Bundle& bundle, Mask mask);

/// The lanes in which `condition` holds. Cheap ones are computed here, where they are needed.
Mask emitCondition(Chunk& chunk, Value* condition);
/// A scalar that is true only if `condition` is `expected` in all lanes.
Value* emitAgreement(Chunk& chunk, Value* condition, bool expected);

/// Emits the whole region.
void emitControlFlow(Chunk& chunk);

}  // namespace lockstep::simd
