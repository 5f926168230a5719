#include "jit/simd/regions/slots.h"

#include <llvm/ADT/PostOrderIterator.h>

#include "jit/simd/analysis/liveness.h"
#include "jit/simd/analysis/shape_analysis.h"

namespace lockstep::simd {
namespace {

/// The most instructions that recomputing one value may take, counting shared ones each time.
constexpr unsigned kRecomputeBudget = 64;

/// PTX keeps floats in integer registers, so one value often has both types.
const Value* withoutBitcast(const Value* value) {
  return isa<BitCastInst>(value) ? cast<User>(value)->getOperand(0) : value;
}

bool isCheap(Instruction& instruction) {
  if (markerOf(&instruction)) return !instruction.mayReadOrWriteMemory();
  if (isa<LoadInst>(instruction)) {
    const Access access = *Access::of(instruction);
    return access.space == Space::Parameter && isa<Constant>(access.address);
  }
  if (!isArithmetic(instruction) || instruction.getType()->isFloatingPointTy()) return false;
  if (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1))) return false;
  return !isa<FreezeInst>(instruction) || !isa<UndefValue>(instruction.getOperand(0));
}

}  // namespace

Slots::Slots(Function& kernel, const Cuts& cuts, Compilation& compilation) {
  if (cuts.heads.size() == 1) {
    stored_[cuts.heads.front().first] = {};
    return;
  }
  std::optional<Flow> flow;
  std::optional<ShapeAnalysis> shapes;
  if (cuts.inStep) shapes.emplace(ShapeAnalysis::acrossBlock(flow.emplace(kernel)));
  const auto isScalar = [&](const Value* value) { return shapes && shapes->isUniform(value); };
  if (compilation.settings.allows(Optimisation::Recompute)) findRecomputed(kernel, isScalar);

  LiveValues live = findLiveValues(kernel);
  for (const auto [index, head] : enumerate(cuts.heads.keys())) {
    SetVector<Instruction*> stored;
    for (PHINode& phi : head->phis()) stored.insert(&phi);
    for (Instruction* value : live[head]) need(value, stored);
    for (Instruction* value : stored) {
      if (slotOf_.try_emplace(value, slots_.size()).second) {
        const unsigned bytes = storedType(value->getType())->getPrimitiveSizeInBits() / 8;
        slots_.push_back({isScalar(value), bytes, BitVector(cuts.heads.size()), {value}});
      }
      slots_[slotOf_[value]].heads.set(index);
    }
    stored_[head] = stored.takeVector();
  }
  if (compilation.settings.allows(Optimisation::ShareSlots)) shareSlots();

  for (Slot& slot : slots_) {
    if (slot.values.empty()) continue;
    if (slot.isScalar) {
      slot.offset = alignTo(scalarBytes_, slot.bytes);
      scalarBytes_ = slot.offset + slot.bytes;
    } else {
      slot.offset = compilation.reserveFrame(uint64_t{slot.bytes} * compilation.threads());
    }
  }
}

void Slots::findRecomputed(Function& kernel, function_ref<bool(const Value*)> isScalar) {
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel)) {
    for (Instruction& instruction : *block) {
      if (isa<BitCastInst>(instruction)) recomputeCosts_[&instruction] = kRecomputeBudget;
      if (!isCheap(instruction)) continue;
      unsigned cost = 1;
      for (const Value* operand : instruction.operand_values()) {
        if (!isa<Instruction>(operand)) continue;
        cost += recomputeCosts_.lookup_or(operand, isScalar(operand) ? 0 : kRecomputeBudget);
      }
      if (cost <= kRecomputeBudget) recomputeCosts_[&instruction] = cost;
    }
  }
}

void Slots::need(Instruction* value, SetVector<Instruction*>& stored) const {
  if (!isRecomputed(value)) {
    stored.insert(value);
    return;
  }
  for (Value* operand : value->operand_values()) {
    if (auto* input = dyn_cast<Instruction>(operand)) need(input, stored);
  }
}

bool Slots::merge(unsigned into, unsigned from) {
  Slot &a = slots_[into], &b = slots_[from];
  if (into == from || a.values.empty() || b.values.empty() || a.isScalar != b.isScalar ||
      a.bytes != b.bytes || a.heads.anyCommon(b.heads)) {
    return false;
  }
  a.heads |= b.heads;
  for (const Value* value : b.values) slotOf_[value] = into;
  a.values.append(b.values);
  b.values.clear();
  return true;
}

void Slots::shareSlots() {
  for (const Value* value : slotOf_.keys()) {
    const auto* phi = dyn_cast<PHINode>(value);
    if (phi == nullptr) continue;
    for (const Value* input : phi->incoming_values()) {
      input = withoutBitcast(input);
      if (slotOf_.contains(input)) merge(slotOf_[phi], slotOf_[input]);
    }
  }
  // Scalars end up in registers, where sharing would only join unrelated values.
  SmallVector<unsigned> kept;
  for (const unsigned slot : seq<unsigned>(slots_.size())) {
    if (slots_[slot].isScalar || slots_[slot].values.empty()) continue;
    if (none_of(kept, [&](unsigned into) { return merge(into, slot); })) kept.push_back(slot);
  }
}

bool Slots::holds(const Instruction* value, const Value* contents, const BasicBlock* head) const {
  contents = withoutBitcast(contents);
  return is_contained(storedAt(head), contents) &&
         slotOf_.lookup(contents) == slotOf_.lookup(value);
}

Value* Slots::pointer(IRBuilderBase& builder, const Instruction* value) const {
  const Slot& slot = slots_[slotOf_.lookup(value)];
  return slot.isScalar ? castAddress(builder, kScalars, builder.getInt32(slot.offset))
                       : threadElement(builder, slot.offset, slot.bytes);
}

Value* Slots::load(IRBuilderBase& builder, const Instruction* value) const {
  Value* contents = builder.CreateLoad(storedType(value->getType()), pointer(builder, value));
  return value->getType()->isIntegerTy(1)
             ? builder.CreateIsNeg(contents)
             : builder.CreateTruncOrBitCast(contents, value->getType());
}

void Slots::store(IRBuilderBase& builder, const Instruction* value, Value* contents) const {
  contents = builder.CreateSExtOrBitCast(contents, storedType(value->getType()));
  builder.CreateStore(contents, pointer(builder, value));
}

}  // namespace lockstep::simd
