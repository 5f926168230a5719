/* The 4-bit floating-point format E2M1, singly and in twos and fours. It has neither infinity nor
   NaN. */
#pragma once
#pragma GCC system_header
#define __CUDA_FP4_H__
#define __CUDA_FP4_TYPES_EXIST__

#include "cuda_fp8.h"

typedef __nv_fp8_storage_t __nv_fp4_storage_t, __nv_fp4x2_storage_t;
typedef __nv_fp8x2_storage_t __nv_fp4x4_storage_t;

typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;

#ifdef __cplusplus

namespace __lockstep {

struct Fp4Code {
  /// Every mode but one rounds to zero.
  static LOCKSTEP_HOST_DEVICE unsigned encode(float x, cudaRoundMode rounding = cudaRoundNearest) {
    constexpr unsigned largest = 7;
    unsigned magnitude = Format<2, 1>::roundMagnitude(x, rounding == cudaRoundNearest, false);
    return x != x ? largest
                  : (magnitude < largest ? magnitude : largest) | (__builtin_signbit(x) ? 8 : 0);
  }
  static LOCKSTEP_HOST_DEVICE float decode(unsigned bits) {
    return Format<2, 1>::decodeFinite(bits);
  }
};

}  // namespace __lockstep

#define LOCKSTEP_TO_FP4(name, One, Two, OneValue, TwoValue)                            \
  LOCKSTEP_HOST_DEVICE __nv_fp4_storage_t __nv_cvt_##name##_to_fp4(                    \
      One x, __nv_fp4_interpretation_t, cudaRoundMode rounding) {                      \
    return __lockstep::Fp4Code::encode(__lockstep::roundToOdd(OneValue(x)), rounding); \
  }                                                                                    \
  LOCKSTEP_HOST_DEVICE __nv_fp4x2_storage_t __nv_cvt_##name##2_to_fp4x2(               \
      Two x, __nv_fp4_interpretation_t kind, cudaRoundMode rounding) {                 \
    return __nv_cvt_##name##_to_fp4(TwoValue(x).x, kind, rounding) |                   \
           __nv_cvt_##name##_to_fp4(TwoValue(x).y, kind, rounding) << 4;               \
  }
LOCKSTEP_TO_FP4(float, float, float2, float, float2)
LOCKSTEP_TO_FP4(double, double, double2, double, double2)
LOCKSTEP_TO_FP4(halfraw, __half_raw, __half2_raw, __half, __half2)
LOCKSTEP_TO_FP4(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw, __nv_bfloat16, __nv_bfloat162)
#undef LOCKSTEP_TO_FP4

LOCKSTEP_HOST_DEVICE __half_raw __nv_cvt_fp4_to_halfraw(__nv_fp4_storage_t x,
                                                        __nv_fp4_interpretation_t) {
  return __float2half(__lockstep::Fp4Code::decode(x));
}
LOCKSTEP_HOST_DEVICE __half2_raw __nv_cvt_fp4x2_to_halfraw2(__nv_fp4x2_storage_t x,
                                                            __nv_fp4_interpretation_t) {
  return __floats2half2_rn(__lockstep::Fp4Code::decode(x), __lockstep::Fp4Code::decode(x >> 4));
}

LOCKSTEP_SMALL_FLOATS(__nv_fp4, e2m1, 4, __lockstep::Fp4Code)

#endif
