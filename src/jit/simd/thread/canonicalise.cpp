#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "jit/simd/llvm_passes.h"
#include "jit/simd/thread/passes.h"
#include "support/error.h"

namespace lockstep::simd {
namespace {

/// A fault ends the whole launch, so where its block leads does not matter. Letting it rejoin the
/// path that it left keeps a failed `assert` from making every loop around it divergent.
void rejoinAfterFault(BasicBlock& fault) {
  if (isa<PHINode>(fault.front())) return;
  for (BasicBlock* from : to_vector(predecessors(&fault))) {
    auto* branch = dyn_cast<BranchInst>(from->getTerminator());
    if (branch == nullptr || !branch->isConditional()) continue;
    const unsigned side = branch->getSuccessor(0) == &fault ? 0 : 1;
    BasicBlock* other = branch->getSuccessor(1 - side);
    if (other == &fault) continue;

    auto* join = BasicBlock::Create(fault.getContext(), "", fault.getParent(), other);
    BranchInst::Create(other, join);
    other->replacePhiUsesWith(from, join);
    ValueToValueMapTy copies;
    BasicBlock* copy = CloneBasicBlock(&fault, copies, "", fault.getParent());
    remapInstructionsInBlocks({copy}, copies);
    ReplaceInstWithInst(copy->getTerminator(), BranchInst::Create(join));
    branch->setSuccessor(side, copy);
    branch->setSuccessor(1 - side, join);
  }
}

void unifyExits(Function& function) {
  SmallVector<BasicBlock*> faults;
  for (BasicBlock& block : function) {
    if (isa<UnreachableInst>(block.getTerminator()) &&
        any_of(block, [](Instruction& instruction) { return lower::isService(&instruction); }) &&
        markerOf(block.size() > 1 ? block.back().getPrevNode() : &block.back()) != Marker::Exit) {
      faults.push_back(&block);
    }
  }
  for (BasicBlock* fault : faults) rejoinAfterFault(*fault);
  for (CallInst* call : callsOf(function, Marker::Exit)) call->eraseFromParent();

  SmallVector<Instruction*> ends;
  for (BasicBlock& block : function) {
    if (succ_empty(&block)) ends.push_back(block.getTerminator());
  }
  if (ends.size() == 1 && isa<ReturnInst>(ends[0]) && ends[0]->getParent()->size() == 1) return;
  auto* exit = BasicBlock::Create(function.getContext(), "exit", &function);
  ReturnInst::Create(function.getContext(), exit);
  for (Instruction* end : ends) ReplaceInstWithInst(end, BranchInst::Create(exit));
  EliminateUnreachableBlocks(function);
}

/// LLVM's clean-ups like to merge casts into selects and phis of pointers. This undoes that.
class PointerRemover {
 public:
  explicit PointerRemover(Function& function) : function_(function) {}

  void run() {
    for (Instruction* instruction : to_vector(make_pointer_range(instructions(function_)))) {
      if (instruction->getType()->isPointerTy()) pointers_.push_back(instruction);
      if (isa<PHINode>(instruction) || instruction->getType()->isPointerTy()) continue;
      for (Use& operand : instruction->operands()) {
        if (!operand->getType()->isPointerTy() || isa<Function>(operand)) continue;
        Value* address = integerOf(operand);
        IRBuilder<> builder(instruction);
        if (isa<PtrToIntInst>(instruction)) {
          replace(instruction, builder.CreateZExtOrTrunc(address, instruction->getType()));
          break;
        }
        const Space space{operand->getType()->getPointerAddressSpace()};
        const bool isData = isa<ICmpInst>(instruction) ||
                            (isa<StoreInst>(instruction) && operand.getOperandNo() == 0);
        operand = isData ? address : castAddress(builder, space, address);
      }
    }
    for (Instruction* pointer : pointers_) replace(pointer, nullptr);
  }

 private:
  Value* integerOf(Value* pointer) {
    if (Value* known = integers_.lookup(pointer)) return known;
    Type* type = function_.getDataLayout().getIntPtrType(pointer->getType());
    if (isa<ConstantPointerNull, UndefValue>(pointer)) return Constant::getNullValue(type);
    IRBuilder<> builder(function_.getContext());
    if (auto* instruction = dyn_cast<Instruction>(pointer)) builder.SetInsertPoint(instruction);

    if (auto* phi = dyn_cast<PHINode>(pointer)) {
      PHINode* merged = builder.CreatePHI(type, phi->getNumIncomingValues());
      integers_[pointer] = merged;
      for (BasicBlock* from : phi->blocks()) {
        merged->addIncoming(integerOf(phi->getIncomingValueForBlock(from)), from);
      }
      return merged;
    }
    Value* integer = compute(builder, cast<Operator>(*pointer), type);
    return integers_[pointer] = integer;
  }

  Value* compute(IRBuilder<>& builder, Operator& pointer, Type* type) {
    switch (pointer.getOpcode()) {
      case Instruction::IntToPtr: return builder.CreateZExtOrTrunc(pointer.getOperand(0), type);
      case Instruction::Freeze: return builder.CreateFreeze(integerOf(pointer.getOperand(0)));
      case Instruction::Select: {
        Value* ifTrue = integerOf(pointer.getOperand(1));
        return builder.CreateSelect(pointer.getOperand(0), ifTrue,
                                    integerOf(pointer.getOperand(2)));
      }
      case Instruction::Load: {
        auto& load = cast<LoadInst>(pointer);
        Value* place = castAddress(builder, Space{load.getPointerAddressSpace()},
                                   integerOf(load.getPointerOperand()));
        return builder.CreateAlignedLoad(type, place, load.getAlign());
      }
      case Instruction::GetElementPtr: {
        Value* base = integerOf(pointer.getOperand(0));
        return builder.CreateAdd(
            base, emitGEPOffset(&builder, function_.getDataLayout(), &pointer, true));
      }
      default:
        throw InternalError(std::string("thread IR makes a pointer with ") +
                            Instruction::getOpcodeName(pointer.getOpcode()));
    }
  }

  Function& function_;
  DenseMap<Value*, Value*> integers_;
  SmallVector<Instruction*> pointers_;
};

/// The two fields of an aggregate that LLVM or an atomic made, or nulls.
std::pair<Value*, Value*> fieldsOf(Instruction& aggregate) {
  IRBuilder<> builder(aggregate.getNextNode());
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&aggregate)) {
    Value* old = builder.CreateExtractValue(swap, 0);
    return {old, builder.CreateICmpEQ(old, swap->getCompareOperand())};
  }
  auto* checked = dyn_cast<WithOverflowInst>(&aggregate);
  if (checked == nullptr) return {};
  Type* type = checked->getLHS()->getType();
  const auto widen = [&](Value* value) {
    return builder.CreateIntCast(value, type->getExtendedType(), checked->isSigned());
  };
  Value* left = widen(checked->getLHS());
  Value* exact = builder.CreateBinOp(checked->getBinaryOp(), left, widen(checked->getRHS()));
  Value* result = builder.CreateTrunc(exact, type);
  return {result, builder.CreateICmpNE(exact, widen(result))};
}

ExtractValueInst* asField(User* user) {
  auto* field = dyn_cast<ExtractValueInst>(user);
  if (field == nullptr) throw InternalError("thread IR passes an aggregate on");
  return field;
}

/// LLVM merges the results of two compare-and-swaps, as of a retry loop and its first try, in one
/// phi. This gives each field a phi of its own.
void splitAggregatePhis(Function& function) {
  MapVector<PHINode*, SmallVector<Value*, 2>> fields;
  for (BasicBlock& block : function) {
    for (PHINode& phi : block.phis()) {
      auto* type = dyn_cast<StructType>(phi.getType());
      for (unsigned i = 0; type != nullptr && i < type->getNumElements(); ++i) {
        PHINode* field = IRBuilder<>(&phi).CreatePHI(type->getElementType(i), 2);
        for (BasicBlock* from : phi.blocks()) {
          Value* whole = phi.getIncomingValueForBlock(from);
          field->addIncoming(field->getBasicBlockIndex(from) >= 0
                                 ? field->getIncomingValueForBlock(from)
                                 : IRBuilder<>(from->getTerminator()).CreateExtractValue(whole, i),
                             from);
        }
        fields[&phi].push_back(field);
      }
    }
  }
  for (auto& [phi, parts] : fields) phi->dropAllReferences();
  for (auto& [phi, parts] : fields) {
    for (User* user : to_vector(phi->users())) {
      ExtractValueInst* field = asField(user);
      replace(field, parts[field->getIndices()[0]]);
    }
    phi->eraseFromParent();
  }
}

void removeAggregates(Function& function) {
  splitAggregatePhis(function);
  SmallVector<Instruction*> aggregates;
  for (Instruction& instruction : instructions(function)) {
    if (isa<AtomicCmpXchgInst, WithOverflowInst>(instruction)) aggregates.push_back(&instruction);
  }
  for (Instruction* aggregate : aggregates) {
    const auto users = to_vector(aggregate->users());
    const auto [first, second] = fieldsOf(*aggregate);
    for (User* user : users) {
      ExtractValueInst* field = asField(user);
      replace(field, field->getIndices()[0] == 0 ? first : second);
    }
  }
}

}  // namespace

void canonicalise(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (isa<AssumeInst>(instruction)) instruction.eraseFromParent();
  }
  runLlvmPasses(function, "lower-switch");
  unifyExits(function);
  // This may move a cast out of a loop, and so away from its access.
  runLlvmPasses(function, "loop-simplify");
  PointerRemover(function).run();
  removeAggregates(function);
  runLlvmPasses(function, "dce,lcssa");
}

}  // namespace lockstep::simd
