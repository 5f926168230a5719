// The vocabulary that the tuning passes share.
#pragma once

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

namespace lockstep::tune {

using namespace llvm;

inline bool isKernel(const Function& function) {
  return !function.isDeclaration() && function.getCallingConv() == CallingConv::PTX_Kernel;
}

inline bool isSharedVariable(const Value* value) {
  const auto* variable = dyn_cast<GlobalVariable>(value);
  return variable != nullptr && variable->getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
}

/// The kernel's parameter that `pointer` is based on, which points into global memory. Else null.
inline const Argument* parameterUnder(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects);
  const auto* parameter = objects.size() == 1 ? dyn_cast<Argument>(objects[0]) : nullptr;
  return parameter != nullptr && !parameter->hasByValAttr() ? parameter : nullptr;
}

/// Whether `instruction` only computes, and so may run where the program would have skipped it.
inline bool isArithmetic(const Instruction& instruction) {
  return !instruction.mayReadFromMemory() && isSafeToSpeculativelyExecute(&instruction);
}

/// Whether `instruction` involves other threads: a barrier, a shuffle or a vote.
inline bool isCollective(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && call->isConvergent();
}

/// Whether a loop's count is unknown when it starts, or known only by dividing by a variable.
inline bool needsDivision(const SCEV* count) {
  return isa<SCEVCouldNotCompute>(count) || SCEVExprContains(count, [](const SCEV* part) {
           const auto* quotient = dyn_cast<SCEVUDivExpr>(part);
           return quotient != nullptr && !isa<SCEVConstant>(quotient->getRHS());
         });
}

/// What stands for each value in one copy of some code. Any other value stands for itself.
class Copy {
 public:
  Value* operator[](Value* original) const { return values_.lookup_or(original, original); }
  void set(Value* original, Value* copy) { values_[original] = copy; }

  void translateOperands(Instruction& instruction) const {
    for (Use& operand : instruction.operands()) operand = (*this)[operand];
  }

  /// Repeats `original` with this copy's operands.
  Instruction* repeat(Instruction& original, IRBuilderBase& builder) {
    Instruction* clone = builder.Insert(original.clone());
    translateOperands(*clone);
    set(&original, clone);
    return clone;
  }

 private:
  DenseMap<Value*, Value*> values_;
};

/// Loop metadata with one property, such as "llvm.loop.unroll.count", and its number if any.
inline MDNode* loopProperty(LLVMContext& context, StringRef name, unsigned number = 0) {
  SmallVector<Metadata*> property = {MDString::get(context, name)};
  if (number != 0) {
    property.push_back(ConstantAsMetadata::get(ConstantInt::get(context, APInt(32, number))));
  }
  // Without a follow-up, LLVM would forbid NVIDIA's assembler to unroll the result further.
  MDNode* followUp =
      MDNode::get(context, MDString::get(context, "llvm.loop.unroll.followup_unrolled"));
  MDNode* loop = MDNode::getDistinct(context, {nullptr, MDNode::get(context, property), followUp});
  loop->replaceOperandWith(0, loop);
  return loop;
}

}  // namespace lockstep::tune
