#include "jit/simd/vector/lane_values.h"

namespace lockstep::simd {

SmallVector<Type*, 2> LaneValues::formTypes(const Value* value) {
  const Shape shape = shapes_.of(value);
  Type* type = value->getType();
  if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(value))
    type = swap->getNewValOperand()->getType();
  SmallVector<Type*, 2> types(shape.leaders().size(), type);
  if (needsVector(shape)) types.push_back(builder_.wide(type));
  return types;
}

Value* LaneValues::form(const Value* value, unsigned index) {
  if (const auto found = local_.find(value); found != local_.end()) return found->second[index];
  auto& variables = variables_[value];
  if (variables.empty()) {
    for (Type* type : formTypes(value)) variables.push_back(builder_.createVariable(type));
  }
  return builder_.read(variables[index]);
}

void LaneValues::defineFromVector(const Value* value, Value* vector) {
  const Shape shape = shapes_.of(value);
  Forms forms;
  for (const unsigned leader : shape.leaders()) {
    forms.push_back(builder_.CreateExtractElement(vector, leader));
  }
  if (needsVector(shape)) forms.push_back(vector);
  define(value, forms);
}

Value* LaneValues::lane(Value* value, unsigned lane) {
  if (!isa<Instruction>(value)) return value;
  const Shape shape = shapes_.of(value);
  if (shape.isConstant()) return ConstantInt::get(value->getType(), shape.low(lane));
  Value* leader = form(value, shape.group(lane));
  if (shape.offset(lane) == 0) return leader;
  return builder_.CreateAdd(leader, ConstantInt::getSigned(leader->getType(), shape.offset(lane)));
}

Value* LaneValues::vector(Value* value) {
  const Shape shape = shapes_.of(value);
  if (shape.isConstant()) {
    return builder_.constants(value->getType(), [&](unsigned lane) { return shape.low(lane); });
  }
  if (needsVector(shape)) return form(value, shape.leaders().size());

  SmallVector<Value*> leaders;
  for (const unsigned leader : shape.leaders()) leaders.push_back(lane(value, leader));
  Value* spread = builder_.spread(leaders, [&](unsigned lane) { return shape.group(lane); });
  if (!shape.hasOffsets()) return spread;
  return builder_.CreateAdd(spread, builder_.constants(value->getType(), [&](unsigned lane) {
    return shape.offset(lane);
  }));
}

Value* LaneValues::narrowest(Value* value) {
  const Shape shape = shapes_.of(value);
  return shape.isUniform() && !shape.assumesNoWrap ? lane(value, 0) : vector(value);
}

Forms LaneValues::as(Value* value, const Shape& shape) {
  Forms forms;
  for (const unsigned leader : shape.leaders()) forms.push_back(lane(value, leader));
  if (needsVector(shape)) forms.push_back(vector(value));
  return forms;
}

Instruction* LaneValues::markPlace() {
  return builder_.Insert(new FreezeInst(builder_.getFalse()));
}

void LaneValues::endBlock() {
  checkpoints_.push_back({markPlace(), std::move(local_), nullptr});
  local_.clear();
}

void LaneValues::forget(const Loop& loop) { checkpoints_.push_back({markPlace(), {}, &loop}); }

void LaneValues::finish() {
  for (const Checkpoint& checkpoint : checkpoints_) {
    IRBuilder<> builder(checkpoint.place);
    for (const auto& [value, forms] : checkpoint.definitions) {
      for (const auto [variable, form] : zip(variables_.lookup(value), forms)) {
        builder.CreateStore(form, variable);
      }
    }
    if (checkpoint.forgotten != nullptr) {
      for (const auto& [value, variables] : variables_) {
        if (!checkpoint.forgotten->contains(cast<Instruction>(value))) continue;
        for (AllocaInst* variable : variables) {
          builder.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
        }
      }
    }
    checkpoint.place->eraseFromParent();
  }
}

}  // namespace lockstep::simd
