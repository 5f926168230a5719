#include <llvm/ADT/SetVector.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "jit/simd/regions/regions.h"
#include "jit/simd/regions/slots.h"

namespace lockstep::simd {
namespace {

/// Copies one region into a function of its own.
class Extractor {
 public:
  Extractor(BasicBlock* head, const Cuts& cuts, const Slots& slots, const Regions& regions)
      : head_(head), cuts_(cuts), slots_(slots), regions_(regions), builder_(head->getContext()) {}

  Region run(const Twine& name) {
    Function& kernel = *head_->getParent();
    region_.wait = cuts_.heads.lookup(head_);
    region_.function = Function::Create(kernel.getFunctionType(), Function::InternalLinkage, name,
                                        kernel.getParent());
    builder_.SetInsertPoint(createBlock());
    if (regions_.aliveFlags && head_->isEntryBlock()) setAlive(true);
    entry_ = builder_.CreateUnreachable();

    findBlocks();
    for (BasicBlock* block : blocks_) copy(block);
    for (BasicBlock* block : blocks_) connect(block);
    builder_.SetInsertPoint(entry_);
    builder_.CreateBr(cast<BasicBlock>(copies_[head_]));
    entry_->eraseFromParent();
    for (BasicBlock& block : make_early_inc_range(*region_.function))
      MergeBlockIntoPredecessor(&block);
    return region_;
  }

 private:
  BasicBlock* createBlock() {
    return BasicBlock::Create(head_->getContext(), "", region_.function);
  }

  void findBlocks() {
    blocks_.insert(head_);
    for (size_t index = 0; index < blocks_.size(); ++index) {
      for (BasicBlock* to : successors(blocks_[index])) {
        if (!cuts_.heads.contains(to))
          blocks_.insert(to);
        else
          leadsOn_ = true;
      }
    }
  }

  void copy(BasicBlock* block) {
    BasicBlock* twin = createBlock();
    copies_[block] = twin;
    for (Instruction& instruction : *block) {
      if (block == head_ && isa<PHINode>(instruction)) continue;
      Instruction* copy = instruction.clone();
      copy->insertInto(twin, twin->end());
      copies_[&instruction] = copy;
    }
  }

  void connect(BasicBlock* block) {
    auto* twin = cast<BasicBlock>(copies_[block]);
    for (Instruction& instruction : *twin) {
      if (auto* phi = dyn_cast<PHINode>(&instruction)) {
        phi->removeIncomingValueIf(
            [&](unsigned index) { return !blocks_.contains(phi->getIncomingBlock(index)); }, false);
        for (const unsigned index : seq(phi->getNumIncomingValues())) {
          phi->setIncomingBlock(index, cast<BasicBlock>(copies_[phi->getIncomingBlock(index)]));
        }
      }
      for (Use& operand : instruction.operands()) {
        auto* to = dyn_cast<BasicBlock>(operand);
        operand = to && cuts_.heads.contains(to) ? leave(block, to) : valueOf(operand);
      }
    }
    if (!succ_empty(block)) return;
    builder_.SetInsertPoint(twin->getTerminator());
    if (!cuts_.inStep) setNext(abi::kExited);
    if (regions_.aliveFlags && leadsOn_) setAlive(false);
  }

  /// What stands for `value` here. Values from other regions are fetched on entry.
  Value* valueOf(Value* value) {
    if (Value* copy = copies_.lookup(value)) return copy;
    auto* outside = dyn_cast<Instruction>(value);
    if (outside == nullptr) return value;
    Value* fetched = nullptr;
    if (slots_.isRecomputed(outside)) {
      Instruction* copy = outside->clone();
      for (Use& operand : copy->operands()) operand = valueOf(operand);
      copy->insertBefore(entry_->getIterator());
      fetched = copy;
    } else {
      IRBuilder<> builder(entry_);
      builder.SetCurrentDebugLocation(outside->getDebugLoc());
      fetched = slots_.load(builder, outside);
    }
    return copies_[value] = fetched;
  }

  /// A block that hands a thread over to the region at `to`.
  BasicBlock* leave(BasicBlock* from, BasicBlock* to) {
    builder_.SetInsertPoint(createBlock());
    builder_.SetCurrentDebugLocation(from->getTerminator()->getDebugLoc());
    for (Instruction* value : slots_.storedAt(to)) {
      Value* contents = value->DoPHITranslation(to, from);
      if (isa<UndefValue>(contents) || slots_.holds(value, contents, head_)) continue;
      slots_.store(builder_, value, valueOf(contents));
    }
    const uint32_t next = cuts_.heads.find(to) - cuts_.heads.begin();
    if (!is_contained(region_.successors, next)) region_.successors.push_back(next);
    setNext(next);
    return builder_.CreateRetVoid()->getParent();
  }

  void setNext(uint32_t next) {
    builder_.CreateStore(builder_.getInt32(next),
                         cuts_.inStep ? castAddress(builder_, kScalars, builder_.getInt32(0))
                                      : threadElement(builder_, offsetof(abi::GeneralFrame, next)));
  }

  void setAlive(bool alive) {
    builder_.CreateStore(builder_.getInt32(alive), threadElement(builder_, *regions_.aliveFlags));
  }

  BasicBlock* head_;
  const Cuts& cuts_;
  const Slots& slots_;
  const Regions& regions_;
  IRBuilder<> builder_;
  Region region_{};
  Instruction* entry_ = nullptr;
  SetVector<BasicBlock*> blocks_;
  DenseMap<Value*, Value*> copies_;
  bool leadsOn_ = false;
};

}  // namespace

Regions extractRegions(Function& kernel, const Cuts& cuts, Compilation& compilation) {
  const Slots slots(kernel, cuts, compilation);
  Regions regions{.scalarBytes = slots.scalarBytes()};
  if (cuts.exitsEarly) regions.aliveFlags = compilation.reserveFrame(4 * compilation.threads());
  for (const auto [index, head] : enumerate(cuts.heads.keys())) {
    regions.list.push_back(Extractor(head, cuts, slots, regions).run("region" + Twine(index)));
  }
  kernel.eraseFromParent();
  return regions;
}

}  // namespace lockstep::simd
