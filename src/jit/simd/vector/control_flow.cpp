// Control flow for lanes, by two procedures that call each other.
//
// `Together` copies the control flow as it is, for lanes that all go the same way. At a branch on
// which they may disagree it hands over to `Apart`. That gives each block a mask and runs the
// blocks one after another in the Flow's order, skipping those with no lane, until all lanes have
// met. Wherever the lanes of one mask stay among themselves for a while, it hands back to
// `Together`.
//
// While all lanes are on, such a branch first tests whether they agree after all:
//
//     if (i < n) y[i] = x[i];    ==>    if (all lanes have i < n)   y[i..] = x[i..];
//                                       else if (some lane has)     the same under a mask;
//
// So the usual case runs without any mask, at the price of a second copy of the code.
#include <llvm/IR/MDBuilder.h>

#include <map>
#include <set>

#include "jit/simd/vector/addresses.h"
#include "jit/simd/vector/faults.h"
#include "support/error.h"

namespace lockstep::simd {
namespace {

/// Pure code of up to this many instructions is cheaper to run than to skip.
constexpr unsigned kCheapInstructions = 12;

bool isCheap(ArrayRef<BasicBlock*> blocks) {
  unsigned cost = 0;
  for (BasicBlock* block : blocks) {
    for (Instruction& instruction : *block) {
      if (isa<PHINode>(instruction) || instruction.isTerminator()) continue;
      if (!isArithmetic(instruction)) return false;
      cost += instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv ? 8 : 1;
    }
  }
  return cost <= kCheapInstructions;
}

/// What both procedures need: the contents of blocks, and the phis along edges.
class Blocks {
 public:
  explicit Blocks(Chunk& chunk) : chunk(chunk), builder(chunk.builder), flow(chunk.flow) {
    for (const BasicBlock* block : flow.blocks()) copyBudget_ += 3 * block->size();
    if (!chunk.hasRoom || !chunk.allows(Optimisation::AllLanesCopies)) copyBudget_ = 0;
  }

  void emit(BasicBlock* block, Mask mask) {
    if (const Loop* loop = flow.loopAt(block)) startIteration(*loop);
    const auto bundles = findBundles(chunk, *block);
    for (Instruction& instruction : drop_end(*block)) {
      builder.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (auto* phi = dyn_cast<PHINode>(&instruction)) {
        chunk.values.define(phi, map_to_vector<2>(inbox(*phi), [&](AllocaInst* form) {
                              return builder.read(form);
                            }));
      } else if (const auto access = Access::of(instruction)) {
        checkAccess(chunk, *access, mask);
        const auto bundle = bundles.find(&instruction);
        bundle != bundles.end() ? emitBundle(chunk, bundle->second, mask)
                                : emitAtomic(chunk, *access, mask);
      } else {
        emitOther(instruction, mask);
      }
    }
    builder.SetCurrentDebugLocation(block->back().getDebugLoc());
    chunk.values.endBlock();
  }

  /// Sets the phis of `to` for `lanes`, which may be none. Other lanes keep what they brought.
  void follow(BasicBlock* from, BasicBlock* to, Mask lanes) {
    // At a loop's header, all lanes that matter come over the same edge.
    if (flow.loopAt(to) != nullptr) lanes = nullptr;
    for (PHINode& phi : to->phis()) {
      const Forms forms =
          chunk.values.as(phi.getIncomingValueForBlock(from), chunk.shapes.of(&phi));
      for (auto [form, variable] : zip(Forms(forms), inbox(phi))) {
        if (lanes != nullptr) {
          Value* taken =
              form->getType()->isVectorTy() ? builder.toFlags(lanes) : builder.any(lanes);
          form = builder.CreateSelect(taken, form, builder.read(variable));
        }
        builder.CreateStore(form, variable);
      }
    }
  }

  /// Whether to emit what follows a divergent branch a second time, for when all lanes agree.
  bool affordsCopy(const BasicBlock* branch) {
    const auto [decision, isNew] = copies_.try_emplace(branch, false);
    const Divergence& divergence = *chunk.shapes.divergenceAt(branch);
    if (!isNew || chunk.shapes.of(conditionOf(branch)).isConstant() ||
        (divergence.loops.empty() && isCheap(divergence.blocks.getArrayRef()))) {
      return decision->second;
    }
    size_t size = 0;
    for (const BasicBlock* block : divergence.blocks) size += block->size();
    if (size > copyBudget_) return false;
    copyBudget_ -= size;
    return decision->second = true;
  }

  Chunk& chunk;
  LaneBuilder& builder;
  const Flow& flow;

 private:
  void emitOther(Instruction& instruction, Mask mask) {
    if (isa<IntToPtrInst>(instruction)) return;
    if (isArithmetic(instruction)) return emitArithmetic(chunk, instruction, mask);
    if (auto* call = dyn_cast<CallInst>(&instruction)) return emitCall(chunk, *call, mask);
    if (isa<FenceInst>(instruction)) return static_cast<void>(builder.Insert(instruction.clone()));
    if (!isa<ExtractValueInst>(instruction)) {
      throw InternalError(std::string("thread IR holds a ") + instruction.getOpcodeName());
    }
    // A compare-and-swap stands for the old value.
    chunk.values.define(&instruction,
                        chunk.values.as(instruction.getOperand(0), chunk.shapes.of(&instruction)));
  }

  /// The variables in which edges leave a phi's forms.
  ArrayRef<AllocaInst*> inbox(const PHINode& phi) {
    auto& variables = inboxes_[&phi];
    if (variables.empty()) {
      for (Type* type : chunk.values.formTypes(&phi))
        variables.push_back(builder.createVariable(type));
    }
    return variables;
  }

  /// Frees the registers that hold values of the last iteration.
  void startIteration(const Loop& loop) {
    if (loop.getHeader()->getParent()->hasOptNone()) return;
    chunk.values.forget(loop);
    for (BasicBlock* block : drop_begin(loop.blocks())) {
      for (const PHINode& phi : block->phis()) {
        for (AllocaInst* variable : inbox(phi)) {
          builder.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
        }
      }
    }
  }

  std::map<const PHINode*, SmallVector<AllocaInst*, 2>> inboxes_;
  DenseMap<const BasicBlock*, bool> copies_;
  size_t copyBudget_ = 0;
};

void emitTogether(Blocks& blocks, BasicBlock* first, BasicBlock* stop, Mask mask);

class Apart {
 public:
  explicit Apart(Blocks& blocks) : blocks_(blocks), builder_(blocks.builder), flow_(blocks.flow) {
    start_ = builder_.GetInsertBlock();
  }

  /// Each returns the block at which the lanes have met again, with its phis set, or null.
  BasicBlock* fromBranch(BasicBlock* branch, Mask mask) {
    leave(branch, mask);
    return run();
  }

  BasicBlock* fromLoop(const Loop& loop, Mask mask) {
    add(flow_.position(loop.getHeader()), mask);
    step();
    return run();
  }

 private:
  BasicBlock* run() {
    while (waiting_.size() > 1) step();
    return waiting_.empty() ? nullptr : flow_.at(waiting_.begin()->first).block;
  }

  void add(unsigned position, Mask lanes) {
    AllocaInst*& variable = waiting_[position];
    if (variable == nullptr) {
      variable = builder_.createVariable(builder_.maskType());
      IRBuilder<>(start_, start_->getFirstInsertionPt()).CreateStore(builder_.noLanes(), variable);
    }
    builder_.CreateStore(
        builder_.CreateOr(builder_.read(variable), lanes ? lanes : builder_.allLanes()), variable);
  }

  /// Takes the lanes that wait at `position`. The variable is clear again for the next iteration.
  Mask take(unsigned position) {
    const auto entry = waiting_.find(position);
    if (entry == waiting_.end()) return builder_.noLanes();
    Mask lanes = builder_.read(entry->second);
    builder_.CreateStore(builder_.noLanes(), entry->second);
    waiting_.erase(entry);
    return lanes;
  }

  void send(BasicBlock* from, BasicBlock* to, Mask lanes) {
    blocks_.follow(from, to, lanes);
    add(flow_.target(from, to), lanes);
  }

  void leave(BasicBlock* block, Mask mask) {
    Value* condition = conditionOf(block);
    if (condition == nullptr) return send(block, block->getSingleSuccessor(), mask);
    Mask taken = emitCondition(blocks_.chunk, condition);
    send(block, block->getTerminator()->getSuccessor(0), builder_.both(mask, taken));
    send(block, block->getTerminator()->getSuccessor(1),
         builder_.both(mask, builder_.CreateNot(taken)));
  }

  void ifAny(Mask mask, function_ref<void()> body) {
    BasicBlock *run = builder_.createBlock(), *after = builder_.createBlock();
    builder_.CreateCondBr(builder_.any(mask), run, after);
    builder_.SetInsertPoint(run);
    body();
    builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
  }

  void step() {
    const unsigned position = waiting_.begin()->first;
    BasicBlock* block = flow_.at(position).block;
    Mask mask = take(position);
    if (const Loop* loop = flow_.loopAt(block)) {
      ifAny(mask, [&] { emitLoop(*loop, mask); });
    } else if (BasicBlock* stop = endOfOwnWay(block); !stop && isCheap(block)) {
      emitNode(block, nullptr, mask);
    } else {
      ifAny(mask, [&] { emitNode(block, stop, mask); });
    }
  }

  void emitNode(BasicBlock* block, BasicBlock* stop, Mask mask) {
    if (stop == nullptr) {
      blocks_.emit(block, mask);
      leave(block, mask);
    } else {
      emitTogether(blocks_, block, stop, mask);
      add(flow_.position(stop), mask);
    }
  }

  void emitLoop(const Loop& loop, Mask entering) {
    BasicBlock *before = builder_.GetInsertBlock(), *top = builder_.createBlock("iteration");
    builder_.CreateBr(top);
    builder_.SetInsertPoint(top);
    PHINode* mask = builder_.CreatePHI(builder_.maskType(), 2);
    mask->addIncoming(entering, before);

    emitNode(loop.getHeader(), nullptr, mask);
    const unsigned repeat = flow_.repeatPosition(&loop);
    while (!waiting_.empty() && waiting_.begin()->first < repeat) step();

    Mask staying = take(repeat);
    Value* repeats = builder_.any(staying);
    mask->addIncoming(staying, builder_.GetInsertBlock());
    BasicBlock* after = builder_.createBlock();
    builder_.CreateCondBr(repeats, top, after);
    builder_.SetInsertPoint(after);
  }

  /// The furthest block that all lanes of `first` must come to, in this iteration, before they can
  /// meet others. Null if that would cover only `first`.
  BasicBlock* endOfOwnWay(BasicBlock* first) const {
    const Loop* scope = flow_.loopOf(first);
    BasicBlock* end = nullptr;
    std::set<unsigned> frontier = {flow_.position(first)};
    while (!frontier.empty()) {
      const auto [block, repeats] = flow_.at(frontier.extract(frontier.begin()).value());
      if (repeats && flow_.loopAt(block)->contains(first)) break;
      if (repeats) continue;
      const Loop* loop = flow_.loopOf(block);
      if (frontier.empty() && block != first && block != first->getSingleSuccessor() &&
          (loop == nullptr || loop->contains(first))) {
        end = block;
      }
      if (!flow_.dominates(first, block) || (scope && !scope->contains(block)) ||
          waiting_.contains(flow_.position(block))) {
        break;
      }
      for (BasicBlock* to : successors(block)) frontier.insert(flow_.target(block, to));
    }
    return end;
  }

  Blocks& blocks_;
  LaneBuilder& builder_;
  const Flow& flow_;
  BasicBlock* start_;
  /// The steps that lanes may have come to, each with the variable that holds those lanes.
  std::map<unsigned, AllocaInst*> waiting_;
};

class Together {
 public:
  Together(Blocks& blocks, BasicBlock* stop, Mask mask)
      : blocks_(blocks), builder_(blocks.builder), stop_(stop), mask_(mask) {}

  void run(BasicBlock* first) {
    BasicBlock* after = stop_ ? twins_[stop_] = builder_.createBlock() : nullptr;
    jump(first);
    while (!open_.empty()) {
      BasicBlock* block = open_.extract(open_.begin()).mapped();
      builder_.SetInsertPoint(twins_[block]);
      emitBlock(block);
    }
    if (after != nullptr) builder_.SetInsertPoint(after);
  }

 private:
  void jump(BasicBlock* to) {
    if (to == nullptr) return static_cast<void>(builder_.CreateUnreachable());
    BasicBlock*& twin = twins_[to];
    if (twin == nullptr) {
      twin = builder_.createBlock(to->getName());
      open_[blocks_.flow.position(to)] = to;
    }
    builder_.CreateBr(twin);
  }

  void go(BasicBlock* from, unsigned successor) {
    BasicBlock* to = from->getTerminator()->getSuccessor(successor);
    blocks_.follow(from, to, to == stop_ ? mask_ : nullptr);
    jump(to);
  }

  /// Goes to the successor if `condition` holds, and continues here if not.
  void goIf(Value* condition, BasicBlock* from, unsigned successor) {
    BasicBlock *taken = builder_.createBlock(), *otherwise = builder_.createBlock();
    builder_.CreateCondBr(condition, taken, otherwise);
    builder_.SetInsertPoint(taken);
    go(from, successor);
    builder_.SetInsertPoint(otherwise);
  }

  /// A loop that lanes leave one by one runs under a mask from the start, unless it gets a copy.
  bool startsApart(const Loop& loop) {
    const ShapeAnalysis& shapes = blocks_.chunk.shapes;
    return shapes.isDivergent(&loop) &&
           (mask_ != nullptr || any_of(loop.blocks(), [&](BasicBlock* block) {
              const Divergence* divergence = shapes.divergenceAt(block);
              return divergence && is_contained(divergence->loops, &loop) &&
                     !blocks_.affordsCopy(block);
            }));
  }

  void emitBlock(BasicBlock* block) {
    Chunk& chunk = blocks_.chunk;
    if (const Loop* loop = blocks_.flow.loopAt(block); loop && startsApart(*loop)) {
      return jump(Apart(blocks_).fromLoop(*loop, mask_));
    }
    blocks_.emit(block, mask_);
    if (succ_empty(block)) return static_cast<void>(builder_.CreateRetVoid());
    Value* condition = conditionOf(block);
    if (condition == nullptr) return go(block, 0);

    if (chunk.shapes.divergenceAt(block) == nullptr) {
      goIf(builder_.CreateFreeze(chunk.values.lane(condition, 0)), block, 0);
      return go(block, 1);
    }
    if (mask_ == nullptr && blocks_.affordsCopy(block)) {
      goIf(emitAgreement(chunk, condition, true), block, 0);
      goIf(emitAgreement(chunk, condition, false), block, 1);
      markUnlikely();
    }
    jump(Apart(blocks_).fromBranch(block, mask_));
  }

  /// Tells the register allocator that the current block, the last one's second successor, is cold.
  void markUnlikely() {
    builder_.GetInsertBlock()->getSinglePredecessor()->getTerminator()->setMetadata(
        LLVMContext::MD_prof, MDBuilder(builder_.getContext()).createBranchWeights(7, 1));
  }

  Blocks& blocks_;
  LaneBuilder& builder_;
  BasicBlock* stop_;
  Mask mask_;
  DenseMap<BasicBlock*, BasicBlock*> twins_;
  std::map<unsigned, BasicBlock*> open_;
};

/// Runs the lanes of `mask`, which are not none, from `first` to just before `stop`.
void emitTogether(Blocks& blocks, BasicBlock* first, BasicBlock* stop, Mask mask) {
  Together(blocks, stop, mask).run(first);
}

}  // namespace

void emitControlFlow(Chunk& chunk) {
  Blocks blocks(chunk);
  emitTogether(blocks, chunk.flow.blocks().front(), nullptr, nullptr);
}

}  // namespace lockstep::simd
