/* The 8-bit floating-point formats E4M3, E5M2 and E8M0, singly and in twos and fours. They are
   for storage: they convert, but have no arithmetic. */
#pragma once
#pragma GCC system_header
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "device_types.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus

namespace __lockstep {

constexpr unsigned kFp8Nan = 0x7f;

LOCKSTEP_HOST_DEVICE unsigned toFp8(float x, __nv_saturation_t saturation,
                                    __nv_fp8_interpretation_t kind) {
  // E4M3 has no infinity: it uses its top exponent for numbers too. In both formats, overflow
  // without saturation gives the code after the largest number.
  unsigned largest = kind == __NV_E4M3 ? 0x7e : 0x7b;
  unsigned limit = largest + (saturation == __NV_NOSAT);
  unsigned magnitude = kind == __NV_E4M3 ? Format<4, 3>::roundMagnitude(x, true, false)
                                         : Format<5, 2>::roundMagnitude(x, true, false);
  return x != x ? kFp8Nan
                : (magnitude < limit ? magnitude : limit) | (__builtin_signbit(x) ? 0x80 : 0);
}

LOCKSTEP_HOST_DEVICE float fromFp8(unsigned char bits, __nv_fp8_interpretation_t kind) {
  if ((bits & kFp8Nan) == kFp8Nan) return Half::decode(Half::kNan);
  return kind == __NV_E4M3 ? Format<4, 3>::decodeFinite(bits) : Half::widen(bits << 8);
}

LOCKSTEP_HOST_DEVICE float roundToOdd(__half x) { return __half2float(x); }
LOCKSTEP_HOST_DEVICE float roundToOdd(__nv_bfloat16 x) { return __bfloat162float(x); }

/// E8M0 is a power of two without a sign. It rounds up, or else down.
LOCKSTEP_HOST_DEVICE unsigned toE8m0(float x, __nv_saturation_t saturation,
                                     cudaRoundMode rounding) {
  constexpr unsigned least = 0x400000;
  unsigned bits = reinterpret<unsigned>(x) & 0x7fffffff;
  unsigned exponent = (bits + (rounding == cudaRoundPosInf && bits > least ? 0x7fffff : 0)) >> 23;
  return x != x ? 0xff : exponent == 0xff && saturation == __NV_SATFINITE ? 0xfe : exponent;
}

LOCKSTEP_HOST_DEVICE float fromE8m0(unsigned char bits) {
  return reinterpret<float>(bits == 0 ? 0x400000 : bits == 0xff ? 0x7fff0000 : bits << 23);
}

template <class Pair>
LOCKSTEP_HOST_DEVICE unsigned toFp8x2(Pair x, __nv_saturation_t saturation,
                                      __nv_fp8_interpretation_t kind) {
  return toFp8(roundToOdd(x.x), saturation, kind) | toFp8(roundToOdd(x.y), saturation, kind) << 8;
}

}  // namespace __lockstep

#define LOCKSTEP_TO_FP8(name, One, Two, OneValue, TwoValue)                          \
  LOCKSTEP_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(                  \
      One x, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) {         \
    return __lockstep::toFp8(__lockstep::roundToOdd(OneValue(x)), saturation, kind); \
  }                                                                                  \
  LOCKSTEP_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(             \
      Two x, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) {         \
    return __lockstep::toFp8x2(TwoValue(x), saturation, kind);                       \
  }
LOCKSTEP_TO_FP8(float, float, float2, float, float2)
LOCKSTEP_TO_FP8(double, double, double2, double, double2)
LOCKSTEP_TO_FP8(halfraw, __half_raw, __half2_raw, __half, __half2)
LOCKSTEP_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw, __nv_bfloat16, __nv_bfloat162)
#undef LOCKSTEP_TO_FP8

LOCKSTEP_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x,
                                                        __nv_fp8_interpretation_t kind) {
  return __float2half(__lockstep::fromFp8(x, kind));
}
LOCKSTEP_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                                            __nv_fp8_interpretation_t kind) {
  return __floats2half2_rn(__lockstep::fromFp8(x, kind), __lockstep::fromFp8(x >> 8, kind));
}

#define LOCKSTEP_TO_E8M0(name, names, One, Two, OneValue, TwoValue)                       \
  LOCKSTEP_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##name##_to_e8m0(                      \
      One x, __nv_saturation_t saturation, cudaRoundMode rounding) {                      \
    return __lockstep::toE8m0(__lockstep::roundToOdd(OneValue(x)), saturation, rounding); \
  }                                                                                       \
  LOCKSTEP_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##names##_to_e8m0x2(                 \
      Two x, __nv_saturation_t saturation, cudaRoundMode rounding) {                      \
    return __nv_cvt_##name##_to_e8m0(TwoValue(x).x, saturation, rounding) |               \
           __nv_cvt_##name##_to_e8m0(TwoValue(x).y, saturation, rounding) << 8;           \
  }
LOCKSTEP_TO_E8M0(float, float2, float, float2, float, float2)
LOCKSTEP_TO_E8M0(double, double2, double, double2, double, double2)
LOCKSTEP_TO_E8M0(bfloat16raw, bfloat162raw, __nv_bfloat16_raw, __nv_bfloat162_raw, __nv_bfloat16,
                 __nv_bfloat162)
#undef LOCKSTEP_TO_E8M0

LOCKSTEP_HOST_DEVICE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return __float2bfloat16(__lockstep::fromE8m0(x));
}
LOCKSTEP_HOST_DEVICE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return __floats2bfloat162_rn(__lockstep::fromE8m0(x), __lockstep::fromE8m0(x >> 8));
}

namespace __lockstep {

template <__nv_fp8_interpretation_t Kind>
struct Fp8Code {
  static LOCKSTEP_HOST_DEVICE unsigned encode(float x) { return toFp8(x, __NV_SATFINITE, Kind); }
  static LOCKSTEP_HOST_DEVICE float decode(unsigned bits) { return fromFp8(bits, Kind); }
};

struct E8m0Code {
  static LOCKSTEP_HOST_DEVICE unsigned encode(float x) {
    return toE8m0(x, __NV_SATFINITE, cudaRoundPosInf);
  }
  static LOCKSTEP_HOST_DEVICE float decode(unsigned bits) { return fromE8m0(bits); }
};

}  // namespace __lockstep

#define LOCKSTEP_SMALL_FLOAT_TO(Integer)                                           \
  LOCKSTEP_HOST_DEVICE explicit operator Integer() const {                         \
    return __lockstep::toInteger<Integer>(float(*this), __lockstep::Rounding::rz); \
  }

/// `Code` converts one element of `bits` bits. cuda_fp4.h uses this too.
#define LOCKSTEP_SMALL_FLOATS(family, format, bits, Code)                                        \
  struct family##_##format {                                                                     \
    family##_storage_t __x;                                                                      \
    family##_##format() = default;                                                               \
    template <class Number>                                                                      \
    LOCKSTEP_HOST_DEVICE explicit family##_##format(Number x)                                    \
        : __x(Code::encode(__lockstep::roundToOdd(x))) {}                                        \
    LOCKSTEP_HOST_DEVICE explicit operator float() const { return Code::decode(__x); }           \
    LOCKSTEP_HOST_DEVICE explicit operator double() const { return float(*this); }               \
    LOCKSTEP_HOST_DEVICE explicit operator __half() const { return __float2half(float(*this)); } \
    LOCKSTEP_HOST_DEVICE explicit operator __nv_bfloat16() const {                               \
      return __float2bfloat16(float(*this));                                                     \
    }                                                                                            \
    LOCKSTEP_HOST_DEVICE explicit operator bool() const { return float(*this) != 0; }            \
    LOCKSTEP_NARROW_TARGETS(LOCKSTEP_SMALL_FLOAT_TO)                                             \
  };                                                                                             \
  struct family##x2_##format {                                                                   \
    family##x2_storage_t __x;                                                                    \
    family##x2_##format() = default;                                                             \
    template <class Pair, class = decltype(Pair::y)>                                             \
    LOCKSTEP_HOST_DEVICE explicit family##x2_##format(Pair x)                                    \
        : __x(family##_##format(x.x).__x | family##_##format(x.y).__x << bits) {}                \
    LOCKSTEP_HOST_DEVICE explicit operator __half2() const {                                     \
      return __float22half2_rn(float2(*this));                                                   \
    }                                                                                            \
    LOCKSTEP_HOST_DEVICE explicit operator __nv_bfloat162() const {                              \
      return __float22bfloat162_rn(float2(*this));                                               \
    }                                                                                            \
    LOCKSTEP_HOST_DEVICE explicit operator float2() const {                                      \
      return {Code::decode(__x), Code::decode(__x >> bits)};                                     \
    }                                                                                            \
  };                                                                                             \
  struct family##x4_##format {                                                                   \
    family##x4_storage_t __x;                                                                    \
    family##x4_##format() = default;                                                             \
    template <class Pair>                                                                        \
    LOCKSTEP_HOST_DEVICE explicit family##x4_##format(Pair low, Pair high)                       \
        : __x(family##x2_##format(low).__x | unsigned(family##x2_##format(high).__x)             \
                                                 << 2 * bits) {}                                 \
    template <class Vector, class = decltype(Vector::w)>                                         \
    LOCKSTEP_HOST_DEVICE explicit family##x4_##format(Vector x)                                  \
        : family##x4_##format(double2{x.x, x.y}, double2{x.z, x.w}) {}                           \
    LOCKSTEP_HOST_DEVICE explicit operator float4() const {                                      \
      return {Code::decode(__x), Code::decode(__x >> bits), Code::decode(__x >> 2 * bits),       \
              Code::decode(__x >> 3 * bits)};                                                    \
    }                                                                                            \
  };
LOCKSTEP_SMALL_FLOATS(__nv_fp8, e4m3, 8, __lockstep::Fp8Code<__NV_E4M3>)
LOCKSTEP_SMALL_FLOATS(__nv_fp8, e5m2, 8, __lockstep::Fp8Code<__NV_E5M2>)
LOCKSTEP_SMALL_FLOATS(__nv_fp8, e8m0, 8, __lockstep::E8m0Code)

#endif
