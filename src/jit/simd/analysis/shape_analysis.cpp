#include "jit/simd/analysis/shape_analysis.h"

#include <llvm/IR/IntrinsicInst.h>

#include "jit/simd/analysis/shape_rules.h"

namespace lockstep::simd {

namespace {

/// Whether two chunks may read different values, as from a flag that any block can set.
bool otherBlocksMayWrite(const Access& load) {
  if (load.isPrivate()) return false;
  if (load.instruction->isVolatile()) return true;
  return isa<Instruction>(load.address) && any_of(load.address->users(), [](const User* user) {
           return isa<IntToPtrInst>(user) &&
                  any_of(user->users(), [](const User* access) { return !isa<LoadInst>(access); });
         });
}

}  // namespace

ShapeAnalysis::ShapeAnalysis(const Flow& flow, const LaneLayout& layout, Mode mode)
    : flow_(flow), layout_(layout), mode_(mode) {
  // Phis start from what their first edge brings and only ever weaken, so this ends.
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock* block : flow.blocks()) changed |= visit(block);
  }
}

Shape ShapeAnalysis::of(const Value* value) const {
  if (isa<Instruction>(value)) return shapes_.at(value);
  const auto* constant = dyn_cast<ConstantInt>(value);
  return constant != nullptr && constant->getBitWidth() <= 64
             ? Shape::constant(constant->getZExtValue(), constant->getBitWidth())
             : Shape::uniform();
}

const Divergence* ShapeAnalysis::divergenceAt(const BasicBlock* block) const {
  const auto found = divergences_.find(block);
  return found == divergences_.end() ? nullptr : &found->second;
}

/// Returns whether an earlier block may be affected.
bool ShapeAnalysis::visit(BasicBlock* block) {
  bool changed = false;
  for (Instruction& instruction : *block) {
    if (instruction.getType()->isVoidTy()) continue;
    const auto* phi = dyn_cast<PHINode>(&instruction);
    Shape shape = phi ? shapeOfPhi(*phi) : shapeOfInstruction(instruction);
    if (layout_.lanes == 1 && shape.isVarying()) shape = Shape::uniform();
    const auto [entry, isNew] = shapes_.try_emplace(&instruction, shape);
    changed |=
        phi != nullptr && flow_.loopAt(block) != nullptr && (isNew || entry->second != shape);
    entry->second = std::move(shape);
  }

  const Value* condition = conditionOf(block);
  if (condition && mode_ != Mode::Guess && !isUniform(condition) && !divergences_.contains(block)) {
    const Divergence& divergence = divergences_[block] = followBranch(flow_, block);
    joins_.insert_range(divergence.joins);
    divergentLoops_.insert_range(divergence.loops);
    changed |= !divergence.loops.empty();
  }
  return changed;
}

Shape ShapeAnalysis::shapeOfPhi(const PHINode& phi) const {
  if (joins_.contains(phi.getParent())) return Shape::varying();
  std::optional<Shape> merged;
  const auto merge = [&](const Value* value) {
    if (isa<UndefValue>(value) || (isa<Instruction>(value) && !shapes_.contains(value))) return;
    merged = merged ? eitherShape(*merged, of(value), phi.getType(), layout_) : of(value);
  };
  merge(&phi);
  for (const Value* incoming : phi.incoming_values()) merge(incoming);
  return merged.value_or(Shape::uniform());
}

Shape ShapeAnalysis::shapeOfInstruction(Instruction& instruction) const {
  SmallVector<Shape, 3> operands;
  for (const Value* operand : instruction.operand_values()) {
    if (!isa<Function>(operand)) operands.push_back(of(operand));
  }
  if (isArithmetic(instruction)) {
    const Shape shape = arithmeticShape(instruction, operands, layout_);
    return mode_ == Mode::Guess && shape.isVarying() ? guess(instruction, operands) : shape;
  }
  if (isa<LoadInst>(instruction)) {
    if (const auto table = mode_ == Mode::Guess ? guessTable(instruction) : std::nullopt)
      return *table;
    const bool differs = mode_ == Mode::Block && otherBlocksMayWrite(*Access::of(instruction));
    return differs ? Shape::varying() : opaqueShape(operands, layout_);
  }
  if (const auto marker = markerOf(&instruction)) {
    return shapeOfMarker(*marker, instruction, operands);
  }
  return Shape::varying();
}

Shape ShapeAnalysis::shapeOfMarker(Marker marker, const Instruction& call,
                                   ArrayRef<Shape> operands) const {
  const auto uniformIf = [&](bool condition) {
    return condition && mode_ != Mode::Block ? Shape::uniform() : Shape::varying();
  };
  switch (marker) {
    case Marker::ThreadIndex:
      return mode_ == Mode::Block ? Shape::varying()
                                  : threadIndexShape(constantOperand(call, 0), layout_);
    case Marker::LinearThread:
    case Marker::LocalWindow:
    case Marker::Match: return Shape::varying();
    case Marker::ActiveLanes: return uniformIf(true);
    case Marker::Ballot:
    case Marker::Reduce: return uniformIf(operands[0].isUniform());
    case Marker::Shuffle:
    case Marker::Peek: return uniformIf(operands.back().isUniform());
    default: return Shape::uniform();
  }
}

/// Neighbouring entries of a table of indices often hold neighbouring indices.
std::optional<Shape> ShapeAnalysis::guessTable(Instruction& load) const {
  const Access access = *Access::of(load);
  const Shape address = of(access.address);
  if (!access.type->isIntegerTy(32) || access.isPrivate() || address.isVarying() ||
      address.offset(1) != 4 || flow_.loopOf(load.getParent()) != nullptr) {
    return std::nullopt;
  }
  return Shape::build(layout_,
                      {32, [&](unsigned lane) { return Shape::Key{address.group(lane), 0}; },
                       [&](unsigned lane) { return uint64_t(address.offset(lane) / 4); }});
}

Shape ShapeAnalysis::guess(const Instruction& instruction, ArrayRef<Shape> operands) const {
  if (!instruction.getType()->isIntegerTy() || instruction.getType()->isIntegerTy(1)) {
    return Shape::varying();
  }
  // Of an index and its limit, the index is likely to be taken.
  const auto theIndex = [](const Shape& a, const Shape& b) { return a.isUniform() ? b : a; };
  if (isa<SelectInst>(instruction)) return theIndex(operands[1], operands[2]);
  if (isa<MinMaxIntrinsic>(instruction)) return theIndex(operands[0], operands[1]);
  // As in `i - (i > 0)`: the test is for an edge.
  if (isa<CastInst>(instruction) && instruction.getOperand(0)->getType()->isIntegerTy(1))
    return Shape::uniform();
  if (operands.size() != 2 || operands[0].isVarying() || operands[1].isVarying()) {
    return Shape::varying();
  }
  const bool isByConstant = isa<Constant>(instruction.getOperand(1));
  switch (instruction.getOpcode()) {
    case Instruction::And:
      if (isByConstant && constantOperand(instruction, 1) < layout_.width) return Shape::varying();
      [[fallthrough]];
    case Instruction::Or:
    case Instruction::Xor: return theIndex(operands[0], operands[1]);
    case Instruction::URem:
    case Instruction::SRem: return operands[1].isUniform() ? operands[0] : Shape::varying();
    case Instruction::LShr:
    case Instruction::AShr:
      if (isByConstant && constantOperand(instruction, 1) < Log2_32(layout_.width)) {
        return Shape::varying();
      }
      [[fallthrough]];
    case Instruction::UDiv:
    case Instruction::SDiv: return operands[1].isUniform() ? Shape::uniform() : Shape::varying();
    default: return Shape::varying();
  }
}

}  // namespace lockstep::simd
