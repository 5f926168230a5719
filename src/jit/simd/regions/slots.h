// Where values stay between regions.
#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SetVector.h>

#include "jit/simd/regions/regions.h"

namespace lockstep::simd {

/// A value is recomputed if that is cheap, which also keeps its shape. Else it gets one scalar if
/// the whole block agrees on it, and else an array in the frame. Values share a slot if no region
/// needs both; a phi that shares with its inputs needs no copy.
class Slots {
 public:
  Slots(Function& kernel, const Cuts& cuts, Compilation& compilation);

  bool isRecomputed(const Value* value) const { return recomputeCosts_.contains(value); }

  /// The values that are in their slots when a thread enters `head`, its phis included.
  ArrayRef<Instruction*> storedAt(const BasicBlock* head) const { return stored_.at(head); }

  /// Whether the slot of `value` holds `contents` when a thread enters `head`.
  bool holds(const Instruction* value, const Value* contents, const BasicBlock* head) const;

  Value* load(IRBuilderBase& builder, const Instruction* value) const;
  void store(IRBuilderBase& builder, const Instruction* value, Value* contents) const;

  uint32_t scalarBytes() const { return scalarBytes_; }

 private:
  struct Slot {
    bool isScalar;
    unsigned bytes;
    BitVector heads;  ///< Where it is in use.
    SmallVector<const Value*, 2> values;
    uint32_t offset = 0;
  };

  void findRecomputed(Function& kernel, function_ref<bool(const Value*)> isScalar);
  void need(Instruction* value, SetVector<Instruction*>& stored) const;
  bool merge(unsigned into, unsigned from);
  void shareSlots();
  Value* pointer(IRBuilderBase& builder, const Instruction* value) const;

  DenseMap<const Value*, unsigned> recomputeCosts_;
  DenseMap<const BasicBlock*, SmallVector<Instruction*>> stored_;
  MapVector<const Value*, unsigned> slotOf_;
  SmallVector<Slot> slots_;
  uint32_t scalarBytes_ = sizeof(uint64_t);
};

}  // namespace lockstep::simd
