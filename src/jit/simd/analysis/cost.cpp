// The figures are cycles of a recent x86 core. They need only rank a few lane counts.
#include "jit/simd/analysis/cost.h"

#include <llvm/IR/IntrinsicInst.h>

#include <llvm/IR/ProfDataUtils.h>
#include <cmath>

namespace lockstep::simd {
namespace {

constexpr double kTypicalTrips = 16;
constexpr double kChunkOverhead = 2;
constexpr double kScalarOperation = 0.3;
constexpr double kVectorOperation = 0.45;
constexpr double kDivision = 4.5;
constexpr double kGatheredLane = 2.5;
constexpr double kMisprediction = 5;
constexpr double kCacheMiss = 2;
constexpr double kJoinedMask = 4;
constexpr double kTestOfEdge = 0.5;  ///< As a share of a test that divides most blocks.
constexpr double kSpill = 0.5;
constexpr double kOverlappedCycles = 30;

bool isSlow(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.getOpcode() == Instruction::FDiv ||
         (call && call->getIntrinsicID() == Intrinsic::sqrt) ||
         (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1)));
}

/// Whether `lower` has marked the block as a call of the device for unusual cases.
bool isRare(const BasicBlock& block) {
  const BasicBlock* from = block.getSinglePredecessor();
  SmallVector<uint32_t, 2> weights;
  if (from == nullptr || !extractBranchWeights(*from->getTerminator(), weights)) return false;
  return weights[from->getTerminator()->getSuccessor(0) == &block ? 0 : 1] <
             *max_element(weights) &&
         any_of(block, [](const Instruction& one) { return lower::isService(&one); });
}

double latencyOf(const Instruction& instruction) {
  if (isSlow(instruction)) return 13;
  if (instruction.mayReadFromMemory()) return 6;
  return instruction.getType()->isFloatingPointTy() || instruction.getOpcode() == Instruction::Mul
             ? 4
             : 1;
}

class Model {
 public:
  Model(const Flow& flow, const ShapeAnalysis& shapes, const LaneLayout& layout,
        const Target& target)
      : flow_(flow), shapes_(shapes), lanes_(layout.lanes), rows_(layout.rows()), target_(target) {}

  Cost run() {
    findDependences();
    cost_.cycles = kChunkOverhead + cyclesOf(nullptr);
    return cost_;
  }

 private:
  /// Control flow that depends on loaded data really diverges; that which tests an index rarely
  /// does.
  void findDependences() {
    for (BasicBlock* block : flow_.blocks()) {
      for (Instruction& instruction : *block) {
        const bool isData =
            instruction.getType()->isFloatingPointTy() || isa<AtomicRMWInst>(instruction) ||
            (isa<LoadInst>(instruction) && !isa<Constant>(Access::of(instruction)->address));
        const auto follows = [&](const auto& values) {
          return any_of(instruction.operand_values(),
                        [&](Value* operand) { return values.contains(operand); });
        };
        if (isData || follows(data_)) data_.insert(&instruction);
        if (markerOf(&instruction) == Marker::BlockIndex || follows(ofBlock_))
          ofBlock_.insert(&instruction);
      }
    }
  }

  /// How many parts of the condition divide the threads of most blocks, as `tx > 0` does.
  double dividingTests(const Value* condition, unsigned depth = 0) const {
    if (shapes_.isUniform(condition) || depth == 8) return 0;
    if (isa<ICmpInst>(condition))
      return !ofBlock_.contains(condition) || data_.contains(condition) ? 1 : kTestOfEdge;
    if (!isa<BinaryOperator, SelectInst>(condition)) return 0;
    double tests = 0;
    for (const Value* part : cast<User>(condition)->operand_values())
      tests += dividingTests(part, depth + 1);
    return tests;
  }

  double registersFor(Type* type) const {
    const unsigned bits = type->isIntegerTy(1) || type->isVoidTy() || type->isAggregateType()
                              ? 32
                              : type->getPrimitiveSizeInBits().getFixedValue();
    return std::max(1.0, double(lanes_) * bits / 32 / target_.nativeLanes());
  }

  /// Rows often read the same elements.
  double distinctShare(const Shape& shape) const {
    SmallDenseSet<std::pair<unsigned, int64_t>, kMaxLanes> places;
    for (const unsigned lane : seq(lanes_)) places.insert({shape.group(lane), shape.offset(lane)});
    return double(places.size()) / lanes_;
  }

  /// How many runs of neighbouring elements the first register's lanes need.
  double windowsPerRegister(const Shape& shape, int64_t bytes) const {
    const unsigned lanes = std::min(lanes_, target_.nativeLanes());
    SmallDenseSet<std::pair<unsigned, int64_t>, 16> windows;
    for (const unsigned lane : seq(lanes))
      windows.insert({shape.group(lane), shape.offset(lane) / (bytes * lanes)});
    return windows.size();
  }

  /// Addresses that lie a multiple of 4 KiB apart share one set of the first cache. With too many
  /// of them, no line lasts until the loop's next iteration.
  double missCycles(const Access& access, const Shape& shape) {
    constexpr int64_t kLine = 64, kSets = 64, kWaysForOneArray = 4;
    if (access.isPrivate() || flow_.loopOf(access.instruction->getParent()) == nullptr) return 0;
    SmallDenseSet<int64_t, kMaxLanes> lines;
    for (const unsigned lane : seq(lanes_)) lines.insert(shape.offset(lane) / kLine);
    const double rivals = count_if(lines, [](int64_t line) { return line % kSets == 0; });
    if (rivals <= kWaysForOneArray) return 0;
    cost_.crowded = access.instruction;
    return lines.size() * kCacheMiss * std::log2(rivals / kWaysForOneArray) *
           (isa<LoadInst>(access.instruction) ? 1 : 2);
  }

  double accessCycles(const Access& access) {
    const Shape shape = shapes_.of(access.address);
    const bool isLoad = isa<LoadInst>(access.instruction);
    const double each = isLoad ? 0.4 : 0.7;
    if (!isa<LoadInst, StoreInst>(access.instruction)) {
      cost_.instructions += 12;
      return (shape.isUniform() ? 1 : lanes_) * (access.isPrivate() ? 2 : 10);
    }
    if (!shape.isVarying() && !shape.hasOffsets()) {
      cost_.instructions += shape.leaders().size();
      return each * shape.leaders().size();
    }
    if (shape.isVarying()) {
      cost_.instructions += 3.0 * lanes_;
      return lanes_ * kGatheredLane;
    }
    const double registers = registersFor(access.type);
    const int64_t stride = std::abs(shape.offset(1)) / access.bytes();
    // The other fields of the same elements are likely to share the cost.
    double windows = windowsPerRegister(shape, access.bytes());
    if (stride > 1 && stride <= 16) windows = std::min(windows, 2.5);
    const double steps = windows * registers * distinctShare(shape);
    cost_.instructions += (2 * windows - 1) * registers;
    return std::max(1.0, steps) * (windows > 1 ? each + kVectorOperation : each) +
           missCycles(access, shape);
  }

  double instructionCycles(Instruction& instruction) {
    if (isa<PHINode, IntToPtrInst, FreezeInst>(instruction)) return 0;
    if (const auto access = Access::of(instruction)) return accessCycles(*access);
    if (instruction.isTerminator()) return branchCycles(*instruction.getParent());
    if (instruction.getType()->isVoidTy()) return 0;

    const Shape shape = shapes_.of(&instruction);
    if (shape.isConstant()) return 0;
    if (!shape.isVarying()) {
      cost_.instructions += shape.leaders().size();
      const double each = isSlow(instruction)                          ? kDivision
                          : instruction.getType()->isFloatingPointTy() ? kVectorOperation
                                                                       : kScalarOperation;
      return each * shape.leaders().size();
    }
    const double registers = registersFor(instruction.getType());
    if (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::Mul) {
      const unsigned bits = instruction.getType()->getIntegerBitWidth();
      const double steps = bits <= 32 ? 2 : bits == 64 && !instruction.isIntDivRem() ? 5 : 20;
      cost_.instructions += steps * registers;
      return registers * (isSlow(instruction) ? 2 * kDivision : steps * kVectorOperation);
    }
    cost_.instructions += registers;
    return registers * (isSlow(instruction) ? kDivision : kVectorOperation);
  }

  double branchCycles(const BasicBlock& block) {
    const Value* condition = conditionOf(&block);
    if (condition == nullptr) return 0;
    cost_.instructions += 2;
    const Loop* loop = flow_.loopOf(&block);
    const bool isUnpredictable =
        data_.contains(condition) && !(loop && loop->isLoopExiting(&block));
    if (lanes_ == 1) return isUnpredictable ? kMisprediction : 0.5;
    if (shapes_.divergenceAt(&block) == nullptr) return 0.5;
    const double registers = registersFor(condition->getType());
    cost_.instructions += 4 * registers;
    // A tile's own border crosses nearly every chunk, and a wide mask is joined and split again.
    const double joined = rows_ > 1 && target_.hasMaskRegisters() ? dividingTests(condition) : 0;
    return 2 + joined * kJoinedMask * (registers - 1) +
           (data_.contains(condition) ? 3 * registers * kVectorOperation : 0);
  }

  /// The longest chain from one iteration to the next.
  double recurrence(const Loop& loop) const {
    DenseMap<const Value*, double> ready;
    for (const PHINode& phi : loop.getHeader()->phis()) ready[&phi] = 0;
    for (BasicBlock* block : loop.blocks()) {
      for (Instruction& instruction : *block) {
        if (ready.contains(&instruction)) continue;
        double start = -1;
        for (const Value* operand : instruction.operand_values())
          start = std::max(start, ready.lookup_or(operand, -1));
        if (start >= 0) ready[&instruction] = start + latencyOf(instruction);
      }
    }
    double longest = 0;
    for (const PHINode& phi : loop.getHeader()->phis()) {
      const Value* next = phi.getIncomingValueForBlock(loop.getLoopLatch());
      if (shapes_.of(&phi).isVarying() || lanes_ == 1)
        longest = std::max(longest, ready.lookup_or(next, 0));
    }
    return longest;
  }

  double loopCycles(const Loop& loop) {
    double carried = 0;
    for (const PHINode& phi : loop.getHeader()->phis()) {
      if (shapes_.of(&phi).isVarying()) carried += registersFor(phi.getType());
    }
    const double spills = std::max(0.0, 1.5 * carried - target_.vectorRegisters());
    const double iteration = std::max(cyclesOf(&loop) + spills, recurrence(loop));

    SmallVector<BasicBlock*> exits;
    loop.getExitingBlocks(exits);
    const bool waitsForSlowest = any_of(exits, [&](BasicBlock* exit) {
      return shapes_.divergenceAt(exit) && data_.contains(conditionOf(exit));
    });
    return kTypicalTrips * iteration * (waitsForSlowest ? 1 + 0.4 * std::log2(lanes_) : 1);
  }

  /// What the block loses because its values do not all fit in registers.
  double spillCycles(const BasicBlock& block) const {
    SmallPtrSet<const Value*, 32> live;
    double registers = 0, cycles = 0;
    for (const Instruction& instruction : reverse(block)) {
      if (live.erase(&instruction)) registers -= registersFor(instruction.getType());
      if (!isArithmetic(instruction) || !shapes_.of(&instruction).isVarying()) continue;
      for (const Value* operand : instruction.operand_values()) {
        const bool folds = isa<LoadInst>(operand) && operand->hasOneUse();
        if (!folds && shapes_.of(operand).isVarying() && live.insert(operand).second) {
          registers += registersFor(operand->getType());
        }
      }
      const double share = std::max(0.0, 1 - target_.vectorRegisters() / std::max(registers, 1.0));
      cycles += share * registersFor(instruction.getType()) * kSpill;
    }
    return cycles;
  }

  double blockCycles(BasicBlock& block) {
    double cycles = 0, longest = 0;
    DenseMap<const Value*, double> ready;
    for (Instruction& instruction : block) {
      cycles += instructionCycles(instruction);
      double start = 0;
      for (const Value* operand : instruction.operand_values())
        start = std::max(start, ready.lookup_or(operand, 0));
      if (instruction.getType()->isFloatingPointTy()) start += latencyOf(instruction);
      longest = std::max(longest, ready[&instruction] = start);
    }
    // The CPU overlaps a long chain only a little with the next chunk's.
    return std::max(cycles + spillCycles(block), longest - kOverlappedCycles);
  }

  double cyclesOf(const Loop* scope) {
    double cycles = 0;
    for (BasicBlock* block : scope ? scope->getBlocks() : flow_.blocks()) {
      const Loop* loop = flow_.loopOf(block);
      if (loop == scope) {
        cycles += isRare(*block) ? 0 : blockCycles(*block);
      } else if (loop->getHeader() == block && loop->getParentLoop() == scope) {
        cycles += loopCycles(*loop);
      }
    }
    return cycles;
  }

  const Flow& flow_;
  const ShapeAnalysis& shapes_;
  unsigned lanes_, rows_;
  const Target& target_;
  SmallPtrSet<const Value*, 32> data_, ofBlock_;
  Cost cost_;
};

}  // namespace

Cost estimateCost(const Flow& flow, const ShapeAnalysis& shapes, const LaneLayout& layout,
                  const Target& target) {
  return Model(flow, shapes, layout, target).run();
}

}  // namespace lockstep::simd
