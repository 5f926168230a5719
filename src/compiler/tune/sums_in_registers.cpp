// Many kernels add up in memory:
//
//   for (int k = 0; k < n; ++k) c[i] += a[i * n + k] * b[k];
//
// Since `c` might overlap `a`, each turn must store before the next may load, and so waits for
// memory. The thread can tell beforehand which addresses the loop will touch. If the sum is apart
// from them all, it takes a copy of the loop that keeps the sum in a register. If not, it takes the
// original.

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/tune/ir.h"
#include "compiler/tune/passes.h"

namespace lockstep::tune {
namespace {

/// The tests cost about as much as a few turns, and the copy lengthens the kernel.
constexpr unsigned kLeastTurns = 16, kMostTests = 48, kLongestCopiedLoop = 150,
                   kMostCopiedLoops = 8;

/// The bytes that one access touches in the whole loop.
struct Sweep {
  Instruction* access;
  const SCEV *first, *last;  ///< In either order.

  bool isSum() const { return isa<StoreInst>(access) && first == last; }
};

struct SumLoop {
  Loop* loop;
  const SCEV* repeats;
  SmallVector<Sweep> sweeps;
  SmallVector<const SCEVPredicate*> assumptions;     ///< That 32-bit indices do not wrap.
  SmallVector<std::pair<unsigned, unsigned>> tests;  ///< A sum, and a sweep that may reach it.
};

std::optional<Sweep> sweepOf(Instruction& access, SumLoop& sums, ScalarEvolution& evolution) {
  const SCEV* address = evolution.getSCEV(getLoadStorePointerOperand(&access));
  if (evolution.isLoopInvariant(address, sums.loop)) return Sweep{&access, address, address};
  const auto* walk =
      evolution.convertSCEVToAddRecWithPredicates(address, sums.loop, sums.assumptions);
  if (walk == nullptr || walk->getLoop() != sums.loop || !walk->isAffine()) return std::nullopt;
  return Sweep{&access, walk->getStart(), walk->evaluateAtIteration(sums.repeats, evolution)};
}

std::optional<SumLoop> findSums(Loop& loop, ScalarEvolution& evolution, AAResults& aliases) {
  SumLoop sums{&loop, evolution.getBackedgeTakenCount(&loop)};
  const unsigned mostTurns = evolution.getSmallConstantMaxTripCount(&loop);
  if (loop.getNumBlocks() != 1 || !loop.isLoopSimplifyForm() || needsDivision(sums.repeats) ||
      loop.getHeader()->size() > kLongestCopiedLoop || (mostTurns != 0 && mostTurns < kLeastTurns))
    return std::nullopt;

  const SCEVExpander expander(evolution, "");
  const auto isKnownBefore = [&](const SCEV* value) {
    return expander.isSafeToExpandAt(value, loop.getLoopPreheader()->getTerminator());
  };
  for (Instruction& instruction : *loop.getHeader()) {
    if (isCollective(instruction) || instruction.isVolatile() || instruction.isAtomic())
      return std::nullopt;
    if (!instruction.mayReadOrWriteMemory()) continue;
    const auto sweep = isa<LoadInst, StoreInst>(instruction) ? sweepOf(instruction, sums, evolution)
                                                             : std::nullopt;
    if (!sweep || !isKnownBefore(sweep->first) || !isKnownBefore(sweep->last) ||
        getLoadStoreAddressSpace(&instruction) != NVPTXAS::ADDRESS_SPACE_GENERIC)
      return std::nullopt;
    sums.sweeps.push_back(*sweep);
  }
  for (const auto& [i, sum] : enumerate(sums.sweeps)) {
    for (const auto& [j, other] : enumerate(sums.sweeps)) {
      const auto whole = [](const Sweep& sweep) {
        return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(sweep.access));
      };
      const bool isSame = other.first == sum.first && other.last == sum.first;
      if (sum.isSum() && !isSame && !aliases.isNoAlias(whole(sum), whole(other)))
        sums.tests.emplace_back(i, j);
    }
  }
  if (sums.tests.empty() || sums.tests.size() > kMostTests || !isKnownBefore(sums.repeats))
    return std::nullopt;
  return sums;
}

Value* isWorthAndSafe(const SumLoop& sums, ScalarEvolution& evolution) {
  IRBuilder<> builder(sums.loop->getLoopPreheader()->getTerminator());
  SCEVExpander expander(evolution, "");
  const auto expand = [&](const SCEV* value) {
    return expander.expandCodeFor(value, nullptr, builder.GetInsertPoint());
  };
  const auto boundsOf = [&](const Sweep& sweep) {
    Value* first = builder.CreatePtrToInt(expand(sweep.first), builder.getInt64Ty());
    Value* last = builder.CreatePtrToInt(expand(sweep.last), builder.getInt64Ty());
    const uint64_t bytes =
        sweep.access->getDataLayout().getTypeStoreSize(getLoadStoreType(sweep.access));
    Value* highest = builder.CreateBinaryIntrinsic(Intrinsic::umax, first, last);
    return std::pair(builder.CreateBinaryIntrinsic(Intrinsic::umin, first, last),
                     builder.CreateAdd(highest, builder.getInt64(bytes)));
  };
  Value* repeats = expand(sums.repeats);
  Value* verdict =
      builder.CreateICmpUGE(repeats, ConstantInt::get(repeats->getType(), kLeastTurns - 1));
  const SCEVUnionPredicate assumed(sums.assumptions, evolution);
  Value* wraps = expander.expandCodeForPredicate(&assumed, &*builder.GetInsertPoint());
  verdict = builder.CreateAnd(verdict, builder.CreateNot(wraps));
  for (const auto& [sum, other] : sums.tests) {
    const auto [sumBegin, sumEnd] = boundsOf(sums.sweeps[sum]);
    const auto [begin, end] = boundsOf(sums.sweeps[other]);
    Value* isBefore = builder.CreateICmpULE(sumEnd, begin);
    verdict = builder.CreateAnd(verdict,
                                builder.CreateOr(isBefore, builder.CreateICmpULE(end, sumBegin)));
  }
  return verdict;
}

/// Tells LLVM what the tests have found. Its own passes then move the sums out of the loop.
void declareApart(const SumLoop& sums) {
  LLVMContext& context = sums.loop->getHeader()->getContext();
  MDBuilder builder(context);
  const auto add = [&](const Sweep& sweep, unsigned kind, MDNode* scope) {
    sweep.access->setMetadata(
        kind, MDNode::concatenate(sweep.access->getMetadata(kind), MDNode::get(context, scope)));
  };
  for (const auto& [sum, other] : sums.tests) {
    // A scope holds for one run of the loop. The next may have other addresses.
    MDNode* scope = builder.createAnonymousAliasScope(builder.createAnonymousAliasScopeDomain());
    IRBuilder<>(sums.loop->getLoopPreheader()->getTerminator())
        .CreateNoAliasScopeDeclaration(MDNode::get(context, scope));
    for (const Sweep& sweep : sums.sweeps) {
      const Sweep& stored = sums.sweeps[sum];
      if (sweep.first == stored.first && sweep.last == stored.first &&
          getLoadStoreType(sweep.access) == getLoadStoreType(stored.access))
        add(sweep, LLVMContext::MD_alias_scope, scope);
    }
    add(sums.sweeps[other], LLVMContext::MD_noalias, scope);
  }
}

/// Leaves the loop to the threads that pass `test`, and gives the others a copy.
void addFallback(Loop& loop, Value* test, LoopInfo& loops, DominatorTree& dominators) {
  BasicBlock *fork = loop.getLoopPreheader(), *body = loop.getHeader();
  BasicBlock* entry = SplitBlock(fork, fork->getTerminator(), &dominators, &loops);
  BasicBlock* exit = loop.getExitBlock();
  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> blocks;
  Loop* fallback =
      cloneLoopWithPreheader(entry, fork, &loop, copies, "", &loops, &dominators, blocks);
  remapInstructionsInBlocks(blocks, copies);
  fallback->setLoopID(loopProperty(body->getContext(), "llvm.loop.unroll.count", 2));
  ReplaceInstWithInst(fork->getTerminator(),
                      BranchInst::Create(entry, fallback->getLoopPreheader(), test));
  for (PHINode& result : exit->phis()) {
    Value* value = result.getIncomingValueForBlock(body);
    result.addIncoming(copies.count(value) != 0 ? &*copies[value] : value, fallback->getHeader());
  }
  dominators.changeImmediateDominator(exit, fork);
}

}  // namespace

void keepSumsInRegisters(Function& function, FunctionAnalysisManager& analyses) {
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  auto& loops = analyses.getResult<LoopAnalysis>(function);
  std::vector<std::pair<SumLoop, Value*>> found;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (found.size() == kMostCopiedLoops) break;
    if (const auto sums = findSums(*loop, evolution, analyses.getResult<AAManager>(function)))
      found.emplace_back(*sums, isWorthAndSafe(*sums, evolution));
  }
  for (const auto& [sums, test] : found) {
    addFallback(*sums.loop, test, loops, analyses.getResult<DominatorTreeAnalysis>(function));
    declareApart(sums);
  }
}

}  // namespace lockstep::tune
