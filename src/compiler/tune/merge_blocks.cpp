// A kernel as people first write it gives each thread one element. A GPU then has too few loads in
// flight, and spends its time starting blocks and waiting at barriers. The merged form gives each
// thread the work of its twins in the next blocks too, instruction by instruction:
//
//   s[t] = in[i];          a = in[i];  b = in[i + blockDim.x];
//   __syncthreads();       s0[t] = a;  s1[t] = b;
//   ...                    __syncthreads();
//
// What is the same for the twins is done once: the barriers, the loop control, and in a matrix
// product the loads of one factor. Nothing is assumed about pointers. Each block's operations keep
// their order and CUDA lets blocks interleave in any way, so this is one of the original's own
// executions. A block that waits for another needs a loop on which twins disagree, which we refuse.
#include "compiler/tune/merge_blocks.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/image.h"
#include "compiler/tune/block_variance.h"
#include "compiler/tune/merge_choice.h"

namespace lockstep::tune {
namespace {

void replaceCalls(Function& function, Intrinsic::ID intrinsic, Value* value) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != intrinsic) continue;
    instruction.replaceAllUsesWith(value);
    instruction.eraseFromParent();
  }
}

/// A copy of the kernel with two more parameters, the first of which replaces gridDim.x.
Function* extendedCopy(Function& kernel, const Twine& name) {
  Type* word = Type::getInt32Ty(kernel.getContext());
  SmallVector<Type*> parameters(kernel.getFunctionType()->params());
  parameters.append(2, word);
  Function* copy = Function::Create(FunctionType::get(kernel.getReturnType(), parameters, false),
                                    GlobalValue::ExternalLinkage, name, kernel.getParent());
  ValueToValueMapTy map;
  for (Argument& argument : kernel.args()) map[&argument] = copy->getArg(argument.getArgNo());
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(copy, &kernel, map, CloneFunctionChangeType::LocalChangesOnly, returns);
  // Several files may hold one template's kernel.
  copy->setLinkage(kernel.isWeakForLinker() ? GlobalValue::WeakODRLinkage
                                            : GlobalValue::ExternalLinkage);
  replaceCalls(*copy, Intrinsic::nvvm_read_ptx_sreg_nctaid_x, copy->getArg(kernel.arg_size()));
  return copy;
}

/// Inlines and deletes the functions that were made for `caller`.
void absorbCallees(Function& caller) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(caller)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && !call->getCalledFunction()->isDeclaration()) calls.push_back(call);
  }
  for (CallInst* call : calls) {
    Function* callee = call->getCalledFunction();
    InlineFunctionInfo information;
    InlineFunction(*call, information, false, nullptr, false);
    if (callee->use_empty()) callee->eraseFromParent();
  }
}

class Merger {
 public:
  explicit Merger(Function& kernel)
      : kernel_(kernel),
        merged_(*extendedCopy(kernel, kernel.getName() + abi::kMergedSuffix)),
        gridWidth_(merged_.getArg(kernel.arg_size())),
        dynamicStride_(merged_.getArg(kernel.arg_size() + 1)),
        builder_(kernel.getContext()) {}

  std::optional<MergedKernel> merge() {
    gatherRoots();
    if (outlineVaryingBranches(merged_, roots_)) {
      const BlockVariance variance(merged_, roots_);
      if (const auto choice = chooseMerging(merged_, roots_, variance))
        return mergeBy(variance, *choice);
    }
    absorbCallees(merged_);
    merged_.eraseFromParent();
    return std::nullopt;
  }

 private:
  /// Gives the function a prologue whose instructions stand for blockIdx.x and each shared
  /// variable.
  void gatherRoots() {
    BasicBlock* body = &merged_.getEntryBlock();
    builder_.SetInsertPoint(BasicBlock::Create(merged_.getContext(), "", &merged_, body));
    builder_.SetInsertPoint(builder_.CreateBr(body));
    roots_.index = builder_.Insert(new FreezeInst(builder_.getInt32(0)));
    replaceCalls(merged_, Intrinsic::nvvm_read_ptx_sreg_ctaid_x, roots_.index);

    const auto isOurs = [&](const User* user) {
      return isa<Instruction>(user) && cast<Instruction>(user)->getFunction() == &merged_;
    };
    for (GlobalVariable& variable : merged_.getParent()->globals()) {
      if (!isSharedVariable(&variable)) continue;
      convertUsersOfConstantsToInstructions({&variable}, &merged_);
      if (none_of(variable.users(), isOurs)) continue;
      // All `extern __shared__` arrays are the same memory.
      Instruction* root = variable.isDeclaration() ? dynamicRoot_ : nullptr;
      if (root == nullptr) {
        root = roots_.shared.emplace_back(builder_.Insert(
            GetElementPtrInst::Create(builder_.getInt8Ty(), &variable, builder_.getInt32(0))));
      }
      if (variable.isDeclaration()) dynamicRoot_ = root;
      variable.replaceUsesWithIf(
          root, [&](Use& use) { return isOurs(use.getUser()) && use.getUser() != root; });
    }
  }

  MergedKernel mergeBy(const BlockVariance& variance, MergeChoice choice) {
    const auto [factor, waves] = choice;
    const unsigned dynamicCopies = variance.varies(dynamicRoot_) ? factor : 1;
    twins_.resize(factor - 1);
    SmallVector<Instruction*> varying;
    for (Instruction& instruction : instructions(merged_)) {
      if (variance.varies(&instruction)) varying.push_back(&instruction);
    }
    oneByOne_ = BasicBlock::Create(merged_.getContext(), "", &merged_);
    interleave(varying);
    dealBlocks(factor);
    absorbCallees(merged_);
    return {&merged_, factor, dynamicCopies, waves};
  }

  void interleave(ArrayRef<Instruction*> varying) {
    SmallVector<std::pair<Instruction*, const Copy*>> clones;
    for (Instruction* instruction : varying) {
      // What __restrict__ promised an inlined function holds for one call of it.
      instruction->setMetadata(LLVMContext::MD_noalias, nullptr);
      if (instruction->isTerminator()) continue;
      builder_.SetInsertPoint(instruction->getNextNode());
      for (Copy& twin : twins_) {
        Instruction* clone = builder_.Insert(instruction->clone());
        twin.set(instruction, clone);
        clones.emplace_back(clone, &twin);
      }
    }
    // Only now does every operand have its twins.
    for (const auto& [clone, twin] : clones) twin->translateOperands(*clone);
    for (Instruction* instruction : varying) {
      if (auto* guard = dyn_cast<BranchInst>(instruction)) leaveUnlessTwinsAgree(*guard);
    }
  }

  void leaveUnlessTwinsAgree(BranchInst& guard) {
    BasicBlock* block = guard.getParent();
    BasicBlock* onward = block->splitBasicBlock(&guard);
    block->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(block);
    Value* agree = builder_.getTrue();
    for (const Copy& twin : twins_) {
      agree = builder_.CreateAnd(
          builder_.CreateICmpEQ(guard.getCondition(), twin[guard.getCondition()]), agree);
    }
    builder_.CreateCondBr(agree, onward, oneByOne_);
  }

  /// Tells each twin which block it is and where its shared memory lies.
  void placeTwins(Value* firstBlock) {
    roots_.index->setOperand(0, firstBlock);
    for (auto [earlier, twin] : enumerate(twins_)) {
      Constant* number = builder_.getInt32(earlier + 1);
      cast<User>(twin[roots_.index])->setOperand(0, builder_.CreateNUWAdd(firstBlock, number));
      for (Instruction* root : roots_.shared) {
        auto* address = cast<User>(twin[root]);
        if (address == root) continue;
        if (root == dynamicRoot_) {
          address->setOperand(1, builder_.CreateMul(dynamicStride_, number));
          continue;
        }
        GlobalVariable& original = variableOf(root);
        auto* copy = new GlobalVariable(
            *merged_.getParent(), original.getValueType(), false, GlobalValue::InternalLinkage,
            UndefValue::get(original.getValueType()), original.getName() + "$twin", nullptr,
            GlobalValue::NotThreadLocal, original.getAddressSpace());
        copy->setAlignment(original.getAlign());
        address->setOperand(0, copy);
      }
    }
  }

  /// Sends the grid's leftover blocks, and threads whose twins disagree, to the original's code.
  void dealBlocks(unsigned factor) {
    const bool hasGuards = !pred_empty(oneByOne_);
    BasicBlock& prologue = merged_.getEntryBlock();
    builder_.SetInsertPoint(roots_.index);
    Value* index = builder_.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_ctaid_x, {});
    Value* groups = builder_.CreateUDiv(gridWidth_, builder_.getInt32(factor));
    Value* isGroup = builder_.CreateICmpULT(index, groups);
    Value* firstOfGroup = builder_.CreateMul(index, builder_.getInt32(factor));
    placeTwins(firstOfGroup);
    BasicBlock* body = prologue.getSingleSuccessor();
    prologue.getTerminator()->eraseFromParent();
    BranchInst::Create(body, oneByOne_, isGroup, &prologue);

    builder_.SetInsertPoint(oneByOne_);
    Value* leftover =
        builder_.CreateAdd(index, builder_.CreateMul(groups, builder_.getInt32(factor - 1)));
    if (!hasGuards) {
      runOriginal(leftover);
      builder_.CreateRetVoid();
      return;
    }
    Value* first = builder_.CreateSelect(isGroup, firstOfGroup, leftover);
    Value* last = builder_.CreateSelect(
        isGroup, builder_.CreateAdd(firstOfGroup, builder_.getInt32(factor - 1)), leftover);
    runOriginals(first, last);
  }

  void runOriginals(Value* first, Value* last) {
    LLVMContext& context = merged_.getContext();
    BasicBlock* loop = BasicBlock::Create(context, "", &merged_);
    BasicBlock* done = BasicBlock::Create(context, "", &merged_);
    builder_.CreateBr(loop);
    builder_.SetInsertPoint(loop);
    PHINode* block = builder_.CreatePHI(first->getType(), 2);
    runOriginal(block);
    block->addIncoming(first, oneByOne_);
    block->addIncoming(builder_.CreateAdd(block, builder_.getInt32(1)), loop);
    builder_.CreateCondBr(builder_.CreateICmpEQ(block, last), done, loop)
        ->setMetadata(LLVMContext::MD_loop, loopProperty(context, "llvm.loop.unroll.disable"));
    ReturnInst::Create(context, done);
  }

  void runOriginal(Value* block) {
    Function* original = extendedCopy(kernel_, "");
    original->setCallingConv(CallingConv::C);
    for (Argument& argument : original->args()) argument.removeAttr(Attribute::ByVal);
    replaceCalls(*original, Intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                 original->getArg(kernel_.arg_size() + 1));
    SmallVector<Value*> arguments(make_pointer_range(merged_.args()));
    arguments.back() = block;
    builder_.CreateCall(original, arguments);
  }

  Function& kernel_;
  Function& merged_;
  Value* gridWidth_;
  Value* dynamicStride_;
  IRBuilder<> builder_;
  BlockRoots roots_{};
  Instruction* dynamicRoot_ = nullptr;
  SmallVector<Copy, 3> twins_;  ///< The blocks after the first, which keeps the original's values.
  BasicBlock* oneByOne_ = nullptr;
};

}  // namespace

std::optional<MergedKernel> mergeBlocks(Function& kernel) {
  return mayMerge(kernel) ? Merger(kernel).merge() : std::nullopt;
}

}  // namespace lockstep::tune
