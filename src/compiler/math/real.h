// What the math functions know about float and double, so that most are written once for both.
//
// The same PTX runs on a GPU and on SIMD lanes. On the lanes a table costs a gather, a divergent
// branch costs both of its arms, and ex2.approx costs a polynomial. So the common path of a
// function is straight arithmetic, and rare arguments wait behind one branch.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <limits>
#include <type_traits>

/// Defines a function of the library for float and double by the template NAMEOf.
#define LOCKSTEP_BOTH_1(name)                            \
  __device__ float name(float x) { return name##Of(x); } \
  __device__ double name(double x) { return name##Of(x); }
#define LOCKSTEP_BOTH_2(name)                                        \
  __device__ float name(float x, float y) { return name##Of(x, y); } \
  __device__ double name(double x, double y) { return name##Of(x, y); }

/// Defines the float function by rounding the double one.
#define LOCKSTEP_FLOAT_BY_DOUBLE(name) \
  __device__ float name(float x) { return float(name(double(x))); }

/// True in the code that is tuned for GPUs, which may then take another way within the same bounds.
extern "C" __device__ __attribute__((const, nothrow)) bool __lockstep_is_for_gpu();

namespace __lockstep::math {

template <class Real>
constexpr bool kIsFloat = std::is_same_v<Real, float>;

template <class Real>
using Bits = std::conditional_t<kIsFloat<Real>, int32_t, int64_t>;

template <class Real>
constexpr int kFractionBits = std::numeric_limits<Real>::digits - 1;
template <class Real>
constexpr int kBias = std::numeric_limits<Real>::max_exponent - 1;
template <class Real>
constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
template <class Real>
constexpr Real kNan = std::numeric_limits<Real>::quiet_NaN();

/// Adding this rounds a small number to an integer, which then stands in the sum's low bits.
template <class Real>
constexpr Real kRounder = Real(Bits<Real>(3) << (kFractionBits<Real> - 1));

template <class Real>
LOCKSTEP_DEVICE Bits<Real> bitsOf(Real x) {
  return __builtin_bit_cast(Bits<Real>, x);
}
template <class Real>
LOCKSTEP_DEVICE Real fromBits(Bits<Real> bits) {
  return __builtin_bit_cast(Real, bits);
}

/// 2^exponent, which must be a normal number.
template <class Real>
LOCKSTEP_DEVICE Real powerOfTwo(int exponent) {
  return fromBits<Real>(Bits<Real>(exponent + kBias<Real>) << kFractionBits<Real>);
}

/// Unlike fmin and fmax, these keep a NaN.
template <class Real>
LOCKSTEP_DEVICE Real atMost(Real x, Exactly<Real> limit) {
  return x > limit ? limit : x;
}
template <class Real>
LOCKSTEP_DEVICE Real atLeast(Real x, Exactly<Real> limit) {
  return x < limit ? limit : x;
}

/// 1 / x within an ulp, for a normal x whose reciprocal is normal.
LOCKSTEP_DEVICE float reciprocal(float x) { return __nvvm_rcp_approx_ftz_f(x); }
LOCKSTEP_DEVICE double reciprocal(double x) {
  if (!__lockstep_is_for_gpu()) return 1 / x;
  // A division would spend as much again on rounding and on rare arguments.
  double guess = __nvvm_rcp_approx_ftz_d(x);
  double error = fma(-x, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
}

/// A product that neither LLVM nor NVIDIA's assembler may fuse with a later addition.
LOCKSTEP_DEVICE float roundedProduct(float x, float y) { return __fmul_rn(x, y); }
LOCKSTEP_DEVICE double roundedProduct(double x, double y) { return __dmul_rn(x, y); }

}  // namespace __lockstep::math
