#include "jit/lower/expr.h"

#include <llvm/IR/IRBuilder.h>

namespace lockstep::lower {
namespace {

using llvm::CmpInst;
using llvm::Instruction;
namespace Intrinsic = llvm::Intrinsic;

/// One operation in its three guises.
template <typename Operation>
struct ByType {
  Operation ifUnsigned, ifSigned, ifFloat;

  Operation operator()(const Expr& model) const {
    return model.isFloat() ? ifFloat : model.isSigned() ? ifSigned : ifUnsigned;
  }
};

Expr modelOf(const Expr& a, const Expr& b) { return a.isLiteral() ? b : a; }

Expr derived(const Expr& model, llvm::Value* value) {
  return {model.builder(), value, model.isSigned()};
}

Expr binary(ByType<Instruction::BinaryOps> operation, const Expr& a, const Expr& b) {
  const Expr model = modelOf(a, b);
  return derived(model, model.builder().CreateBinOp(operation(model), model.like(a).value(),
                                                    model.like(b).value()));
}

Expr binary(Instruction::BinaryOps integer, Instruction::BinaryOps real, const Expr& a,
            const Expr& b) {
  return binary({integer, integer, real}, a, b);
}

Expr compare(ByType<CmpInst::Predicate> predicate, const Expr& a, const Expr& b) {
  const Expr model = modelOf(a, b);
  return {model.builder(), model.builder().CreateCmp(predicate(model), model.like(a).value(),
                                                     model.like(b).value())};
}

Expr call(Intrinsic::ID id, const Expr& model, std::initializer_list<Expr> arguments) {
  llvm::SmallVector<llvm::Value*> values;
  for (const Expr& argument : arguments) values.push_back(model.like(argument).value());
  return derived(model, model.builder().CreateIntrinsic(id, {model.value()->getType()}, values));
}

/// For the intrinsics whose last argument says whether an edge case is poison.
Expr callDefined(Intrinsic::ID id, const Expr& a) {
  return call(id, a, {a, Expr(a.builder(), a.builder().getFalse())});
}

Expr shiftCount(const Expr& a, const Expr& count) {
  return a.isLiteral() || count.isLiteral() ? count : count.asUnsigned().to(a.bits());
}

llvm::Type* floatType(llvm::IRBuilderBase& builder, unsigned bits) {
  if (bits == 16) return builder.getHalfTy();
  return bits == 32 ? builder.getFloatTy() : builder.getDoubleTy();
}

Instruction* floatOperation(llvm::Value* value) {
  return llvm::isa<llvm::FPMathOperator>(value) ? llvm::dyn_cast<Instruction>(value) : nullptr;
}

}  // namespace

bool Expr::isFloat() const { return value_->getType()->isFloatingPointTy(); }
unsigned Expr::bits() const { return value_->getType()->getScalarSizeInBits(); }

Expr Expr::like(const Expr& other) const {
  if (!other.isLiteral()) return other;
  llvm::Type* type = value_->getType();
  if (isFloat()) return derived(*this, llvm::ConstantFP::get(type, other.real_));
  const llvm::APInt whole = llvm::APInt(64, other.whole_, true).sextOrTrunc(bits());
  return derived(*this, llvm::ConstantInt::get(type, whole));
}

Expr Expr::asInteger(bool isSigned) const {
  return {*builder_, builder_->CreateBitCast(value_, builder_->getIntNTy(bits())), isSigned};
}

Expr Expr::asFloat() const {
  return {*builder_, builder_->CreateBitCast(value_, floatType(*builder_, bits()))};
}

Expr Expr::as(const Expr& model) const {
  return model.isFloat() ? asFloat() : asInteger(model.isSigned());
}

Expr Expr::to(unsigned bits) const {
  if (isFloat()) return {*builder_, builder_->CreateFPCast(value_, floatType(*builder_, bits))};
  return derived(*this, builder_->CreateIntCast(value_, builder_->getIntNTy(bits), isSigned_));
}

Expr Expr::toFloat(unsigned bits) const {
  const auto cast = isSigned_ ? Instruction::SIToFP : Instruction::UIToFP;
  return {*builder_, builder_->CreateCast(cast, value_, floatType(*builder_, bits))};
}

Expr Expr::toInteger(unsigned bits, bool isSigned) const {
  const auto cast = isSigned ? Instruction::FPToSI : Instruction::FPToUI;
  return {*builder_, builder_->CreateCast(cast, value_, builder_->getIntNTy(bits)), isSigned};
}

Expr Expr::field(unsigned first, unsigned bits) const {
  return (first == 0 ? asUnsigned() : asUnsigned() >> first).to(bits).asInteger(isSigned_);
}

Expr Expr::allowContraction() const {
  if (Instruction* operation = floatOperation(value_)) operation->setHasAllowContract(true);
  return *this;
}

Expr Expr::allowApproximation() const {
  if (Instruction* operation = floatOperation(value_)) {
    operation->setHasApproxFunc(true);
    operation->setHasAllowReciprocal(true);
  }
  return *this;
}

// clang-format off
using I = Instruction;
Expr operator+(const Expr& a, const Expr& b) { return binary(I::Add, I::FAdd, a, b); }
Expr operator-(const Expr& a, const Expr& b) { return binary(I::Sub, I::FSub, a, b); }
Expr operator*(const Expr& a, const Expr& b) { return binary(I::Mul, I::FMul, a, b); }
Expr operator/(const Expr& a, const Expr& b) { return binary({I::UDiv, I::SDiv, I::FDiv}, a, b); }
Expr operator%(const Expr& a, const Expr& b) { return binary({I::URem, I::SRem, I::FRem}, a, b); }
Expr operator&(const Expr& a, const Expr& b) { return binary(I::And, I::And, a, b); }
Expr operator|(const Expr& a, const Expr& b) { return binary(I::Or, I::Or, a, b); }
Expr operator^(const Expr& a, const Expr& b) { return binary(I::Xor, I::Xor, a, b); }
// clang-format on

Expr operator<<(const Expr& a, const Expr& count) {
  return binary(I::Shl, I::Shl, a, shiftCount(a, count));
}

Expr operator>>(const Expr& a, const Expr& count) {
  return binary({I::LShr, I::AShr, I::LShr}, a, shiftCount(a, count));
}

Expr operator-(const Expr& a) {
  return a.isFloat() ? derived(a, a.builder().CreateFNeg(a.value())) : 0 - a;
}

Expr operator~(const Expr& a) { return a ^ -1; }

#define COMPARISON(symbol, ifUnsigned, ifSigned, ifFloat)                                       \
  Expr operator symbol(const Expr& a, const Expr& b) {                                          \
    return compare(                                                                             \
        {CmpInst::ICMP_##ifUnsigned, CmpInst::ICMP_##ifSigned, CmpInst::FCMP_##ifFloat}, a, b); \
  }
COMPARISON(==, EQ, EQ, OEQ)
COMPARISON(!=, NE, NE, UNE)
COMPARISON(<, ULT, SLT, OLT)
COMPARISON(<=, ULE, SLE, OLE)
COMPARISON(>, UGT, SGT, OGT)
COMPARISON(>=, UGE, SGE, OGE)
#undef COMPARISON

Expr isNan(const Expr& a) { return {a.builder(), a.builder().CreateFCmpUNO(a.value(), a.value())}; }

Expr select(const Expr& condition, const Expr& ifTrue, const Expr& ifFalse) {
  llvm::IRBuilderBase& builder = condition.builder();
  const Expr model = Expr(builder, builder.getInt32(0)).like(modelOf(ifTrue, ifFalse));
  return derived(model, builder.CreateSelect(condition.value(), model.like(ifTrue).value(),
                                             model.like(ifFalse).value()));
}

Expr min(const Expr& a, const Expr& b) {
  constexpr ByType<Intrinsic::ID> kMin{Intrinsic::umin, Intrinsic::smin, Intrinsic::minimumnum};
  return call(kMin(a), a, {a, b});
}

Expr max(const Expr& a, const Expr& b) {
  constexpr ByType<Intrinsic::ID> kMax{Intrinsic::umax, Intrinsic::smax, Intrinsic::maximumnum};
  return call(kMax(a), a, {a, b});
}

Expr clamp(const Expr& a, const Expr& least, const Expr& most) { return min(max(a, least), most); }

Expr abs(const Expr& a) {
  return a.isFloat() ? call(Intrinsic::fabs, a, {a}) : callDefined(Intrinsic::abs, a);
}

Expr popcount(const Expr& a) { return call(Intrinsic::ctpop, a, {a}); }
Expr leadingZeros(const Expr& a) { return callDefined(Intrinsic::ctlz, a); }
Expr trailingZeros(const Expr& a) { return callDefined(Intrinsic::cttz, a); }
Expr reverseBits(const Expr& a) { return call(Intrinsic::bitreverse, a, {a}); }

Expr funnelLeft(const Expr& high, const Expr& low, const Expr& count) {
  return call(Intrinsic::fshl, high, {high, low, count});
}

Expr funnelRight(const Expr& high, const Expr& low, const Expr& count) {
  return call(Intrinsic::fshr, high, {high, low, count});
}

Expr fma(const Expr& a, const Expr& b, const Expr& c) { return call(Intrinsic::fma, a, {a, b, c}); }

Expr multiplyAdd(const Expr& a, const Expr& b, const Expr& c) {
  return call(Intrinsic::fmuladd, modelOf(a, b), {a, b, c});
}

Expr copysign(const Expr& magnitude, const Expr& sign) {
  return call(Intrinsic::copysign, sign, {magnitude, sign});
}

Expr sqrt(const Expr& a) { return call(Intrinsic::sqrt, a, {a}); }
Expr floor(const Expr& a) { return call(Intrinsic::floor, a, {a}); }
Expr ceil(const Expr& a) { return call(Intrinsic::ceil, a, {a}); }
Expr trunc(const Expr& a) { return call(Intrinsic::trunc, a, {a}); }
Expr roundEven(const Expr& a) { return call(Intrinsic::roundeven, a, {a}); }

}  // namespace lockstep::lower
