// A thread runs in order, so a loop that loads a value and uses it has one load in flight. Here a
// batch of iterations issues all its loads first, and then does the rest:
//
//   for (; i < n; i += step)        for (; i + 3 * step < n; i += 4 * step) {
//     count(in[i]);                   a = in[i]; ... d = in[i + 3 * step];
//                                     count(a);  ... count(d);
//                                   }
//
// Plain unrolling does as much, but fails two common loops. A grid-stride loop has no trip count
// short of a division. A loop over a row of a sparse matrix has a different one in each lane, so
// the lanes part ways over the remainder; its batch is longer, and each load in it is conditional.
//
// A short loop that only computes, until it finds something, runs in batches too. It branches once
// for each, and the original loop does again the batch in which the end comes.
#include "compiler/tune/load_ahead.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <bit>

#include "compiler/tune/ir.h"

namespace lockstep::tune {
namespace {

/// Registers for loaded values.
constexpr unsigned kRowWords = 32, kStrideWords = 16;
constexpr unsigned kMostLoopInstructions = 60, kMostKernelInstructions = 500;
constexpr unsigned kMostSearchInstructions = 20;

using Instructions = SmallPtrSet<const Value*, 16>;

struct Plan {
  Instructions control;  ///< What the counters alone decide, the exit's condition among it.
  Instructions early;    ///< That, the loads that move up, and their addresses.
  unsigned length = 0;   ///< The iterations in a batch,
  unsigned certain = 0;  ///< and how many must remain for one to start.
  const SCEV* repeats = nullptr;  ///< Of a loop over a row: its iterations after the first.
};

bool cannotChange(const Instruction& instruction, const Argument& array) {
  if (instruction.isVolatile()) return false;
  if (!instruction.mayHaveSideEffects()) return !isCollective(instruction);
  // CUDA's atomic functions do not order other accesses.
  const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction);
  const Value* target =
      atomic != nullptr ? atomic->getPointerOperand() : getLoadStorePointerOperand(&instruction);
  if (target == nullptr || (instruction.isAtomic() && !instruction.use_empty())) return false;
  if (isSharedVariable(getUnderlyingObject(target))) return true;
  const Argument* other = parameterUnder(target);
  return other != nullptr && other != &array && (other->hasNoAliasAttr() || array.hasNoAliasAttr());
}

bool canMoveUp(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  if (load == nullptr || !load->isSimple()) return false;
  const Argument* array = parameterUnder(load->getPointerOperand());
  return array != nullptr && all_of(*load->getParent(), [&](const Instruction& other) {
           return cannotChange(other, *array);
         });
}

/// Adds to `known` what follows from it by arithmetic, and by loads if `throughLoads`.
void extend(Instructions& known, const Loop& loop, bool throughLoads) {
  for (const Instruction& instruction : *loop.getHeader()) {
    const bool isReady = all_of(instruction.operand_values(), [&](const Value* operand) {
      return loop.isLoopInvariant(operand) || known.contains(operand);
    });
    if (isReady && (isArithmetic(instruction) || (throughLoads && canMoveUp(instruction)))) {
      known.insert(&instruction);
    }
  }
}

Instructions findControl(const Loop& loop) {
  BasicBlock* body = loop.getHeader();
  SmallVector<PHINode*> counters(make_pointer_range(body->phis()));
  while (true) {
    Instructions control(from_range, counters);
    extend(control, loop, false);
    const size_t count = counters.size();
    erase_if(counters, [&](const PHINode* phi) {
      return !control.contains(phi->getIncomingValueForBlock(body));
    });
    if (counters.size() == count) return control;
  }
}

/// Leaves in plan.early only what leads to a load. Returns the words that wait for their use.
unsigned keepLoadsOnly(Plan& plan, const BasicBlock& body) {
  unsigned words = 0;
  for (const Instruction& instruction : reverse(body)) {
    if (plan.control.contains(&instruction) || !plan.early.contains(&instruction)) continue;
    const auto isEarly = [&](const User* user) { return plan.early.contains(user); };
    if (!isa<LoadInst>(instruction)) {
      if (none_of(instruction.users(), isEarly)) plan.early.erase(&instruction);
    } else if (!all_of(instruction.users(), isEarly)) {
      words += divideCeil(body.getDataLayout().getTypeStoreSize(instruction.getType()), 4);
    }
  }
  return words;
}

bool isLoaded(const SCEV* expression) {
  const auto* leaf = dyn_cast<SCEVUnknown>(expression);
  const auto* load = leaf != nullptr ? dyn_cast<LoadInst>(leaf->getValue()) : nullptr;
  return load != nullptr && parameterUnder(load->getPointerOperand()) != nullptr;
}

bool countsByOne(const Loop& loop, ScalarEvolution& evolution) {
  return any_of(loop.getHeader()->phis(), [&](PHINode& phi) {
    if (!phi.getType()->isIntegerTy()) return false;
    const auto* counter = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi));
    return counter != nullptr && counter->getStepRecurrence(evolution)->isOne();
  });
}

std::optional<Plan> planFor(Loop& loop, ScalarEvolution& evolution) {
  BasicBlock& body = *loop.getHeader();
  const auto* latch = dyn_cast<BranchInst>(body.getTerminator());
  if (loop.getNumBlocks() != 1 || !loop.isLoopSimplifyForm() || latch == nullptr ||
      latch->isUnconditional() || body.size() > kMostLoopInstructions ||
      !isKernel(*body.getParent()) ||
      body.getParent()->getInstructionCount() > kMostKernelInstructions) {
    return std::nullopt;
  }
  Plan plan;
  plan.early = plan.control = findControl(loop);
  extend(plan.early, loop, true);
  const unsigned words = keepLoadsOnly(plan, body);
  if (!plan.control.contains(latch->getCondition())) return std::nullopt;

  const SCEV* repeats = evolution.getBackedgeTakenCount(&loop);
  if (words == 0) {
    const bool onlyComputes = plan.control.size() + 1 == body.size();
    if (!onlyComputes || !needsDivision(repeats) || body.size() > kMostSearchInstructions)
      return std::nullopt;
    plan.length = plan.certain = 4;
  } else if (needsDivision(repeats)) {
    plan.length = plan.certain = std::min(4U, std::bit_floor(kStrideWords / words));
  } else if (SCEVExprContains(repeats, isLoaded) && countsByOne(loop, evolution)) {
    plan.length = std::min(16U, std::bit_floor(kRowWords / words));
    plan.certain = 2;
    plan.repeats = repeats;
  }
  return plan.length >= 2 ? std::optional(plan) : std::nullopt;
}

/// Puts a loop of batches before the original loop, which takes the iterations that are left.
class BatchBuilder {
 public:
  BatchBuilder(Loop& loop, Plan plan, ScalarEvolution& evolution)
      : plan_(std::move(plan)),
        body_(*loop.getHeader()),
        before_(*loop.getLoopPreheader()),
        after_(*loop.getExitBlock()),
        iterations_(plan_.length),
        builder_(body_.getContext()) {
    if (plan_.repeats != nullptr) {
      repeats_ = SCEVExpander(evolution, "")
                     .expandCodeFor(plan_.repeats, nullptr, before_.getTerminator());
    }
  }

  void build() {
    BasicBlock* head = newBlock();
    before_.getTerminator()->replaceSuccessorWith(&body_, head);
    builder_.SetInsertPoint(head);
    for (PHINode& phi : body_.phis()) {
      PHINode* start = carry(phi.getIncomingValueForBlock(&before_));
      iterations_[0].set(&phi, start);
      phi.setIncomingValueForBlock(&before_, start);
      phi.replaceIncomingBlockWith(&before_, head);
    }
    PHINode* repeats = repeats_ != nullptr ? carry(repeats_) : nullptr;
    countIterations(repeats);
    continueIf(runs_[plan_.certain - 1], &body_);
    issueLoads();
    finishIterations();

    BasicBlock* latch = builder_.GetInsertBlock();
    for (PHINode& phi : body_.phis()) {
      cast<PHINode>(iterations_[0][&phi])->addIncoming(nextValue(phi, plan_.length - 1), latch);
    }
    if (repeats != nullptr) {
      repeats->addIncoming(
          builder_.CreateSub(repeats, ConstantInt::get(repeats->getType(), plan_.length)), latch);
    }
    exportResults(plan_.length - 1);
    builder_.CreateCondBr(runs_[plan_.length], head, &after_)
        ->setMetadata(LLVMContext::MD_loop, loopProperty(body_.getContext(), kNoUnrolling));
  }

 private:
  BasicBlock* newBlock() {
    return BasicBlock::Create(body_.getContext(), "", body_.getParent(), &body_);
  }

  PHINode* carry(Value* initial) {
    PHINode* phi = builder_.CreatePHI(initial->getType(), 2);
    phi->addIncoming(initial, &before_);
    return phi;
  }

  void continueIf(Value* condition, BasicBlock* otherwise) {
    BasicBlock* next = newBlock();
    builder_.CreateCondBr(condition, next, otherwise);
    builder_.SetInsertPoint(next);
  }

  Value* nextValue(PHINode& phi, unsigned iteration) const {
    return iterations_[iteration][phi.getIncomingValueForBlock(&body_)];
  }

  /// Repeats the chosen instructions of one iteration.
  void repeat(unsigned iteration, function_ref<bool(const Value*)> isChosen) {
    for (Instruction& instruction : drop_end(body_)) {
      if (!isChosen(&instruction)) continue;
      if (auto* phi = dyn_cast<PHINode>(&instruction); phi == nullptr) {
        iterations_[iteration].repeat(instruction, builder_);
      } else if (iteration > 0) {
        iterations_[iteration].set(phi, nextValue(*phi, iteration - 1));
      }
    }
  }

  void countIterations(Value* repeats) {
    const auto* latch = cast<BranchInst>(body_.getTerminator());
    runs_ = {builder_.getTrue()};
    for (unsigned i = 0; i < plan_.length; ++i) {
      repeat(i, [&](const Value* value) { return plan_.control.contains(value); });
      if (repeats != nullptr) {
        runs_.push_back(builder_.CreateICmpUGT(repeats, ConstantInt::get(repeats->getType(), i)));
        continue;
      }
      Value* goesOn = iterations_[i][latch->getCondition()];
      if (latch->getSuccessor(0) != &body_) goesOn = builder_.CreateNot(goesOn);
      runs_.push_back(builder_.CreateLogicalAnd(runs_.back(), goesOn));
    }
  }

  void issueLoads() {
    for (Instruction& instruction : body_) {
      if (!plan_.early.contains(&instruction) || plan_.control.contains(&instruction)) continue;
      for (unsigned i = 0; i < plan_.length; ++i) {
        if (i < plan_.certain || !isa<LoadInst>(instruction)) {
          iterations_[i].repeat(instruction, builder_);
        } else {
          loadIfRuns(i, instruction);
        }
      }
    }
  }

  void loadIfRuns(unsigned iteration, Instruction& load) {
    BasicBlock *test = builder_.GetInsertBlock(), *join = newBlock();
    continueIf(runs_[iteration], join);
    Instruction* loaded = iterations_[iteration].repeat(load, builder_);
    builder_.CreateBr(join);
    builder_.SetInsertPoint(join);
    PHINode* value = builder_.CreatePHI(load.getType(), 2);
    value->addIncoming(loaded, loaded->getParent());
    value->addIncoming(UndefValue::get(load.getType()), test);
    iterations_[iteration].set(&load, value);
  }

  void finishIterations() {
    for (unsigned i = 0; i < plan_.length; ++i) {
      if (i >= plan_.certain) {
        exportResults(i - 1);
        continueIf(runs_[i], &after_);
      }
      repeat(i, [&](const Value* value) { return !plan_.early.contains(value); });
    }
  }

  /// For a jump out of the loop from the current block.
  void exportResults(unsigned lastIteration) {
    for (PHINode& result : after_.phis()) {
      result.addIncoming(iterations_[lastIteration][result.getIncomingValueForBlock(&body_)],
                         builder_.GetInsertBlock());
    }
  }

  Plan plan_;
  BasicBlock &body_, &before_, &after_;
  SmallVector<Copy> iterations_;
  SmallVector<Value*> runs_;  ///< Whether the loop reaches each iteration, and the one after them.
  Value* repeats_ = nullptr;
  IRBuilder<> builder_;
};

}  // namespace

bool needsDivision(const SCEV* count) {
  return isa<SCEVCouldNotCompute>(count) || SCEVExprContains(count, [](const SCEV* part) {
           const auto* quotient = dyn_cast<SCEVUDivExpr>(part);
           return quotient != nullptr && !isa<SCEVConstant>(quotient->getRHS());
         });
}

bool gainsFromLoadingAhead(Loop& loop, ScalarEvolution& evolution) {
  return planFor(loop, evolution).has_value();
}

void loadAhead(Function& kernel, FunctionAnalysisManager& analyses) {
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(kernel);
  std::vector<std::unique_ptr<BatchBuilder>> builders;
  bool hasRows = false;
  for (Loop* loop : analyses.getResult<LoopAnalysis>(kernel).getLoopsInPreorder()) {
    if (!getBooleanLoopAttribute(loop, kLoadAhead)) continue;
    if (auto plan = planFor(*loop, evolution)) {
      hasRows |= plan->repeats != nullptr;
      builders.push_back(std::make_unique<BatchBuilder>(*loop, std::move(*plan), evolution));
    }
  }
  // The kernel must stay launchable with 1024 threads, unless its author has set bounds.
  if (hasRows && !kernel.hasFnAttribute("nvvm.maxntid") && !kernel.hasFnAttribute("nvvm.maxnreg")) {
    kernel.addFnAttr("nvvm.maxnreg", "64");
  }
  // Building spoils the analyses.
  for (const auto& builder : builders) builder->build();
}

}  // namespace lockstep::tune
