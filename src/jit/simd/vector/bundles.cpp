// Finds the accesses of a block that belong together: the fields of a float4, or of a struct. Each
// alone would touch every fourth element; together they fill whole vectors.
#include <llvm/IR/PatternMatch.h>

#include "jit/simd/vector/chunk.h"

namespace lockstep::simd {
namespace {

using namespace PatternMatch;

/// The widest element of an array that is still bundled, in bytes.
constexpr int64_t kWidestElement = 64;

std::pair<Value*, int64_t> baseAndDistance(Value* address) {
  int64_t distance = 0;
  const APInt* constant = nullptr;
  while (isAddition(address) && match(cast<User>(address)->getOperand(1), m_APInt(constant))) {
    distance += constant->getSExtValue();
    address = cast<User>(address)->getOperand(0);
  }
  return {address, distance};
}

bool mayOverlap(Space a, Space b) { return a == b || a == Space::Generic || b == Space::Generic; }

class Bundler {
 public:
  explicit Bundler(Chunk& chunk) : chunk_(chunk) {}

  DenseMap<const Instruction*, Bundle> run(BasicBlock& block) {
    for (Instruction& instruction : block) {
      const auto access = Access::of(instruction);
      if (access && isa<LoadInst, StoreInst>(instruction)) {
        add(*access);
      } else if (instruction.mayReadOrWriteMemory()) {
        open_.clear();
      }
    }
    return std::move(bundles_);
  }

 private:
  /// A bundle that may still grow. Loads are emitted at the first, stores at the last.
  struct Open {
    Instruction* place;
    Value* base;
    int64_t firstDistance, least, greatest;
  };

  /// The distance between neighbouring lanes, if other fields fit in between.
  int64_t strideOf(const Access& access) const {
    const Shape shape = chunk_.shapes.of(access.address);
    if (!chunk_.allows(Optimisation::Bundles) || access.instruction->isVolatile() ||
        shape.isVarying() || !scalarShape(chunk_, access).isVarying()) {
      return 0;
    }
    for (const unsigned lane : seq(chunk_.layout.lanes)) {
      const int64_t stride = std::abs(shape.offset(lane));
      if (stride != 0) return stride > access.bytes() ? std::min(stride, kWidestElement) : 0;
    }
    return 0;
  }

  bool join(Open& open, const Access& access, int64_t stride) {
    const auto [base, distance] = baseAndDistance(access.address);
    Bundle& bundle = bundles_[open.place];
    const Access first = bundle.accesses[0];
    if (base != open.base || first.instruction->getOpcode() != access.instruction->getOpcode() ||
        first.space != access.space || first.bytes() != access.bytes() ||
        is_contained(bundle.distances, distance - open.firstDistance) ||
        std::max(open.greatest, distance) - std::min(open.least, distance) >= stride) {
      return false;
    }
    open.least = std::min(open.least, distance);
    open.greatest = std::max(open.greatest, distance);
    bundle.accesses.push_back(access);
    bundle.distances.push_back(distance - open.firstDistance);
    if (isa<StoreInst>(access.instruction)) {
      Bundle moved = std::exchange(bundle, {});
      open.place = access.instruction;
      bundles_[open.place] = std::move(moved);
    }
    return true;
  }

  void add(const Access& access) {
    bundles_[access.instruction] = {};
    const int64_t stride = strideOf(access);
    const bool joined =
        stride != 0 && any_of(open_, [&](Open& open) { return join(open, access, stride); });
    const bool isStore = isa<StoreInst>(access.instruction);
    erase_if(open_, [&](const Open& open) {
      return open.place != access.instruction && (isStore || isa<StoreInst>(open.place)) &&
             mayOverlap(Access::of(*open.place)->space, access.space);
    });
    if (joined) return;
    bundles_[access.instruction] = {{access}, {0}};
    const auto [base, distance] = baseAndDistance(access.address);
    if (stride != 0) open_.push_back({access.instruction, base, distance, distance, distance});
  }

  Chunk& chunk_;
  DenseMap<const Instruction*, Bundle> bundles_;
  SmallVector<Open> open_;
};

}  // namespace

DenseMap<const Instruction*, Bundle> findBundles(Chunk& chunk, BasicBlock& block) {
  return Bundler(chunk).run(block);
}

}  // namespace lockstep::simd
