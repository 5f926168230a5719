/* The 8-bit floating-point formats E4M3 and E5M2, singly and in twos and fours. They are for
   storage: they convert, but have no arithmetic. */
#pragma once
#pragma GCC system_header
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"
#include "cuda_fp16.h"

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

#define LOCKSTEP_FP8_TO(Integer)                                                   \
  LOCKSTEP_HOST_DEVICE explicit operator Integer() const {                         \
    return __lockstep::toInteger<Integer>(float(*this), __lockstep::Rounding::rz); \
  }

#define LOCKSTEP_FP8_TYPES(One, Two, Four, kind)                                                 \
  struct One {                                                                                   \
    __nv_fp8_storage_t __x;                                                                      \
    One() = default;                                                                             \
    template <class Number>                                                                      \
    LOCKSTEP_HOST_DEVICE explicit One(Number x)                                                  \
        : __x(__lockstep::toFp8(__lockstep::roundToOdd(x), __NV_SATFINITE, kind)) {}             \
    LOCKSTEP_HOST_DEVICE explicit operator float() const {                                       \
      return __lockstep::fromFp8(__x, kind);                                                     \
    }                                                                                            \
    LOCKSTEP_HOST_DEVICE explicit operator double() const { return float(*this); }               \
    LOCKSTEP_HOST_DEVICE explicit operator __half() const { return __float2half(float(*this)); } \
    LOCKSTEP_HOST_DEVICE explicit operator __nv_bfloat16() const {                               \
      return __float2bfloat16(float(*this));                                                     \
    }                                                                                            \
    LOCKSTEP_HOST_DEVICE explicit operator bool() const { return __x & 0x7f; }                   \
    LOCKSTEP_NARROW_TARGETS(LOCKSTEP_FP8_TO)                                                     \
  };                                                                                             \
  struct Two {                                                                                   \
    __nv_fp8x2_storage_t __x;                                                                    \
    Two() = default;                                                                             \
    template <class Pair, class = decltype(Pair::y)>                                             \
    LOCKSTEP_HOST_DEVICE explicit Two(Pair x)                                                    \
        : __x(__lockstep::toFp8x2(x, __NV_SATFINITE, kind)) {}                                   \
    LOCKSTEP_HOST_DEVICE explicit operator __half2() const {                                     \
      return __nv_cvt_fp8x2_to_halfraw2(__x, kind);                                              \
    }                                                                                            \
    LOCKSTEP_HOST_DEVICE explicit operator float2() const {                                      \
      return {__lockstep::fromFp8(__x, kind), __lockstep::fromFp8(__x >> 8, kind)};              \
    }                                                                                            \
  };                                                                                             \
  struct Four {                                                                                  \
    __nv_fp8x4_storage_t __x;                                                                    \
    Four() = default;                                                                            \
    template <class Pair>                                                                        \
    LOCKSTEP_HOST_DEVICE explicit Four(Pair low, Pair high)                                      \
        : __x(Two(low).__x | unsigned(Two(high).__x) << 16) {}                                   \
    template <class Vector, class = decltype(Vector::w)>                                         \
    LOCKSTEP_HOST_DEVICE explicit Four(Vector x) : Four(double2{x.x, x.y}, double2{x.z, x.w}) {} \
    LOCKSTEP_HOST_DEVICE explicit operator float4() const {                                      \
      return {__lockstep::fromFp8(__x, kind), __lockstep::fromFp8(__x >> 8, kind),               \
              __lockstep::fromFp8(__x >> 16, kind), __lockstep::fromFp8(__x >> 24, kind)};       \
    }                                                                                            \
  };
LOCKSTEP_FP8_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
LOCKSTEP_FP8_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)
#undef LOCKSTEP_FP8_TYPES
#undef LOCKSTEP_FP8_TO

#endif
