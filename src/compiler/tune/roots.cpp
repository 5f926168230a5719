// A GPU's square roots are one instruction with care for the rare cases around it.
//
// sqrtf takes a slow path for a negative number. LLVM thinks it cheap and moves it out of
// `if (x > 0)`, so while LLVM optimises, the intrinsic passes for an ordinary function.
//
// rsqrtf has a test and two scalings for subnormal numbers, which a softened distance never is.
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/tune/ir.h"
#include "compiler/tune/passes.h"

namespace lockstep::tune {
namespace {

using namespace PatternMatch;

constexpr unsigned kDeepestSum = 6;

/// What is known of a float that is no NaN. Each says more than the one before.
enum class Floor { Unknown, Zero, SmallestNormal };

Floor floorOf(Value* value, unsigned depth = 0) {
  const auto ofSum = [](Floor one, Floor other) {
    return std::min(one, other) == Floor::Unknown ? Floor::Unknown : std::max(one, other);
  };
  const APFloat* number = nullptr;
  Value *left = nullptr, *right = nullptr;
  if (match(value, m_APFloat(number))) {
    if (number->isNegative()) return Floor::Unknown;
    return number->isNormal() ? Floor::SmallestNormal : Floor::Zero;
  }
  if (match(value, m_FMul(m_Value(left), m_Deferred(left))) || match(value, m_FAbs(m_Value()))) {
    return Floor::Zero;
  }
  if (depth == kDeepestSum) return Floor::Unknown;
  if (match(value, m_FAdd(m_Value(left), m_Value(right)))) {
    return ofSum(floorOf(left, depth + 1), floorOf(right, depth + 1));
  }
  if (match(value, m_Intrinsic<Intrinsic::fma>(m_Value(left), m_Deferred(left), m_Value(right)))) {
    return floorOf(right, depth + 1);
  }
  return Floor::Unknown;
}

constexpr StringRef kRoot = "llvm.sqrt.", kHeldRoot = "lockstep.sqrt.";

void renameFunctions(Module& module, StringRef from, StringRef to) {
  for (Function& function : make_early_inc_range(module)) {
    StringRef type = function.getName();
    if (!type.consume_front(from)) continue;
    const AttributeList attributes =
        function.getAttributes().removeFnAttribute(module.getContext(), Attribute::Speculatable);
    function.replaceAllUsesWith(
        module.getOrInsertFunction((to + type).str(), function.getFunctionType(), attributes)
            .getCallee());
    function.eraseFromParent();
  }
}

}  // namespace

void holdRoots(Module& module) { renameFunctions(module, kRoot, kHeldRoot); }
void releaseRoots(Module& module) { renameFunctions(module, kHeldRoot, kRoot); }

void simplifyRoots(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    Value* square = nullptr;
    if (!match(&instruction, m_Intrinsic<Intrinsic::nvvm_rsqrt_approx_f>(m_Value(square))) ||
        floorOf(square) != Floor::SmallestNormal) {
      continue;
    }
    cast<CallInst>(instruction)
        .setCalledFunction(Intrinsic::getOrInsertDeclaration(function.getParent(),
                                                             Intrinsic::nvvm_rsqrt_approx_ftz_f));
  }
}

}  // namespace lockstep::tune
