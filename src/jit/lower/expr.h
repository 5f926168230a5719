// Thread IR written as C++ expressions: `select(count < 32, value << count, 0)`.
//
// An Expr is an LLVM value that also knows whether it is signed, as a C value does. That picks
// the instruction for /, %, >>, <, min, max and conversions. The left operand decides, and a
// literal takes the type of the other operand. Only expr.cpp needs LLVM's headers.
#pragma once

#include <concepts>
#include <cstdint>

namespace llvm {
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace lockstep::lower {

class Expr {
 public:
  Expr(llvm::IRBuilderBase& builder, llvm::Value* value, bool isSigned = false)
      : builder_(&builder), value_(value), isSigned_(isSigned) {}
  template <std::integral Integer>
  Expr(Integer literal) : whole_(literal), real_(literal) {}
  Expr(double literal) : real_(literal) {}

  llvm::Value* value() const { return value_; }
  llvm::IRBuilderBase& builder() const { return *builder_; }
  bool isLiteral() const { return value_ == nullptr; }
  bool isSigned() const { return isSigned_; }
  bool isFloat() const;
  unsigned bits() const;

  /// `other` itself, or if that is a literal, a constant of this type.
  Expr like(const Expr& other) const;

  // The same bits, seen as another type.
  Expr asInteger(bool isSigned) const;
  Expr asUnsigned() const { return asInteger(false); }
  Expr asSigned() const { return asInteger(true); }
  Expr asFloat() const;
  Expr as(const Expr& model) const;

  /// Extends or truncates an integer; extends a float, or rounds it to nearest.
  Expr to(unsigned bits) const;
  /// From an integer, rounding to nearest.
  Expr toFloat(unsigned bits) const;
  /// From a float, rounding to zero. Poison out of range.
  Expr toInteger(unsigned bits, bool isSigned) const;
  /// `bits` bits from bit `first` up, as an integer of that width.
  Expr field(unsigned first, unsigned bits) const;

  /// Lets the operation that just made this value fuse with a neighbour that allows it too.
  Expr allowContraction() const;
  /// Lets the operation that just made this value be a few units in the last place off.
  Expr allowApproximation() const;

 private:
  llvm::IRBuilderBase* builder_ = nullptr;
  llvm::Value* value_ = nullptr;
  int64_t whole_ = 0;
  double real_ = 0;
  bool isSigned_ = false;
};

Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator%(const Expr& a, const Expr& b);
Expr operator&(const Expr& a, const Expr& b);
Expr operator|(const Expr& a, const Expr& b);
Expr operator^(const Expr& a, const Expr& b);
/// The count may have any width. The result is poison from a count of a.bits() on.
Expr operator<<(const Expr& a, const Expr& count);
Expr operator>>(const Expr& a, const Expr& count);
Expr operator-(const Expr& a);
Expr operator~(const Expr& a);

// As in C++, only != holds for a NaN.
Expr operator==(const Expr& a, const Expr& b);
Expr operator!=(const Expr& a, const Expr& b);
Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr operator>(const Expr& a, const Expr& b);
Expr operator>=(const Expr& a, const Expr& b);
Expr isNan(const Expr& a);

/// Poison in the value that is not chosen does no harm. Two literals give 32 bits.
Expr select(const Expr& condition, const Expr& ifTrue, const Expr& ifFalse);

/// For floats, -0 is less than +0 and a NaN loses.
Expr min(const Expr& a, const Expr& b);
Expr max(const Expr& a, const Expr& b);
Expr clamp(const Expr& a, const Expr& least, const Expr& most);
Expr abs(const Expr& a);

Expr popcount(const Expr& a);
Expr leadingZeros(const Expr& a);
Expr trailingZeros(const Expr& a);
Expr reverseBits(const Expr& a);
/// The upper or the lower half of `high:low`, shifted by `count` modulo the width.
Expr funnelLeft(const Expr& high, const Expr& low, const Expr& count);
Expr funnelRight(const Expr& high, const Expr& low, const Expr& count);

Expr fma(const Expr& a, const Expr& b, const Expr& c);
/// Fused only where that is faster.
Expr multiplyAdd(const Expr& a, const Expr& b, const Expr& c);
Expr sqrt(const Expr& a);
Expr copysign(const Expr& magnitude, const Expr& sign);
Expr floor(const Expr& a);
Expr ceil(const Expr& a);
Expr trunc(const Expr& a);
Expr roundEven(const Expr& a);

}  // namespace lockstep::lower
