#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/simd/thread/passes.h"

namespace lockstep::simd {
namespace {

using namespace PatternMatch;

/// `max(x, y) < n` becomes `x < n && y < n`, and `(x | y) >= 0` becomes `x >= 0 && y >= 0`.
Value* compare(IRBuilder<>& builder, CmpInst::Predicate predicate, Value* value, Value* limit,
               unsigned depth) {
  const bool isBelow = ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate);
  std::optional<bool> actsAsMaximum;
  if (auto* extreme = dyn_cast<MinMaxIntrinsic>(value);
      extreme && ICmpInst::isRelational(predicate) &&
      extreme->isSigned() == ICmpInst::isSigned(predicate)) {
    actsAsMaximum = extreme->isMax();
  } else if (match(value, m_Or(m_Value(), m_Value())) && !isAddition(value) &&
             ((predicate == CmpInst::ICMP_SLT && match(limit, m_Zero())) ||
              (predicate == CmpInst::ICMP_SGT && match(limit, m_AllOnes())))) {
    actsAsMaximum = false;
  }
  if (!actsAsMaximum || depth == 0 || !value->hasOneUse()) {
    return builder.CreateICmp(predicate, value, limit);
  }
  Value* first = compare(builder, predicate, cast<User>(value)->getOperand(0), limit, depth - 1);
  Value* second = compare(builder, predicate, cast<User>(value)->getOperand(1), limit, depth - 1);
  return isBelow == *actsAsMaximum ? builder.CreateAnd(first, second)
                                   : builder.CreateOr(first, second);
}

}  // namespace

void separateComparisons(Function& kernel) {
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    auto* merged = dyn_cast<ICmpInst>(&instruction);
    if (merged == nullptr) continue;
    if (isa<MinMaxIntrinsic>(merged->getOperand(1))) merged->swapOperands();
    IRBuilder<> builder(merged);
    replace(merged, compare(builder, merged->getPredicate(), merged->getOperand(0),
                            merged->getOperand(1), 3));
  }
}

}  // namespace lockstep::simd
