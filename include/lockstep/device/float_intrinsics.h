// Floating-point intrinsics: bit casts, operations with a stated rounding, and fast approximations.
#pragma once

#include "lockstep/device/support.h"

#define LOCKSTEP_BIT_CAST(name, To, From) \
  LOCKSTEP_DEVICE To name(From x) { return __builtin_bit_cast(To, x); }
LOCKSTEP_BIT_CAST(__float_as_int, int, float)
LOCKSTEP_BIT_CAST(__float_as_uint, unsigned, float)
LOCKSTEP_BIT_CAST(__int_as_float, float, int)
LOCKSTEP_BIT_CAST(__uint_as_float, float, unsigned)
LOCKSTEP_BIT_CAST(__double_as_longlong, long long, double)
LOCKSTEP_BIT_CAST(__longlong_as_double, double, long long)
#undef LOCKSTEP_BIT_CAST

LOCKSTEP_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
LOCKSTEP_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }
LOCKSTEP_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double((unsigned long long)high << 32 | unsigned(low));
}

// Chooses a builtin's variant that flushes subnormal floats to zero, under --use_fast_math.
#if defined(__USE_FAST_MATH__) || defined(__CUDA_FTZ)
#define LOCKSTEP_FTZ(builtin, suffix) builtin##_ftz##suffix
#else
#define LOCKSTEP_FTZ(builtin, suffix) builtin##suffix
#endif

#define LOCKSTEP_ROUNDED_1(name, builtin, Result, Value) \
  LOCKSTEP_DEVICE Result name(Value x) { return builtin(x); }
#define LOCKSTEP_ROUNDED_2(name, builtin, Value) \
  LOCKSTEP_DEVICE Value name(Value x, Value y) { return builtin(x, y); }
#define LOCKSTEP_ROUNDED_3(name, builtin, Value) \
  LOCKSTEP_DEVICE Value name(Value x, Value y, Value z) { return builtin(x, y, z); }

// CUDA and PTX name the roundings differently: `mode` is CUDA's suffix and `ptx` is PTX's.
#define LOCKSTEP_ROUNDED_INTEGER(mode, ptx, name, letters, Integer)                                \
  LOCKSTEP_ROUNDED_1(__float2##name##_##mode, LOCKSTEP_FTZ(__nvvm_f2##letters##_##ptx, ), Integer, \
                     float)                                                                        \
  LOCKSTEP_ROUNDED_1(__double2##name##_##mode, __nvvm_d2##letters##_##ptx, Integer, double)        \
  LOCKSTEP_ROUNDED_1(__##name##2float_##mode, __nvvm_##letters##2f_##ptx, float, Integer)
#define LOCKSTEP_ROUNDED(mode, ptx)                                                          \
  LOCKSTEP_ROUNDED_2(__fadd_##mode, LOCKSTEP_FTZ(__nvvm_add_##ptx, _f), float)               \
  LOCKSTEP_ROUNDED_2(__fmul_##mode, LOCKSTEP_FTZ(__nvvm_mul_##ptx, _f), float)               \
  LOCKSTEP_ROUNDED_2(__fdiv_##mode, LOCKSTEP_FTZ(__nvvm_div_##ptx, _f), float)               \
  LOCKSTEP_ROUNDED_3(__fmaf_##mode, LOCKSTEP_FTZ(__nvvm_fma_##ptx, _f), float)               \
  LOCKSTEP_ROUNDED_3(__fmaf_ieee_##mode, __nvvm_fma_##ptx##_f, float)                        \
  LOCKSTEP_ROUNDED_1(__frcp_##mode, LOCKSTEP_FTZ(__nvvm_rcp_##ptx, _f), float, float)        \
  LOCKSTEP_ROUNDED_1(__fsqrt_##mode, LOCKSTEP_FTZ(__nvvm_sqrt_##ptx, _f), float, float)      \
  LOCKSTEP_ROUNDED_2(__dadd_##mode, __nvvm_add_##ptx##_d, double)                            \
  LOCKSTEP_ROUNDED_2(__dmul_##mode, __nvvm_mul_##ptx##_d, double)                            \
  LOCKSTEP_ROUNDED_2(__ddiv_##mode, __nvvm_div_##ptx##_d, double)                            \
  LOCKSTEP_ROUNDED_3(__fma_##mode, __nvvm_fma_##ptx##_d, double)                             \
  LOCKSTEP_ROUNDED_1(__drcp_##mode, __nvvm_rcp_##ptx##_d, double, double)                    \
  LOCKSTEP_ROUNDED_1(__dsqrt_##mode, __nvvm_sqrt_##ptx##_d, double, double)                  \
  LOCKSTEP_DEVICE float __fsub_##mode(float x, float y) { return __fadd_##mode(x, -y); }     \
  LOCKSTEP_DEVICE double __dsub_##mode(double x, double y) { return __dadd_##mode(x, -y); }  \
  LOCKSTEP_ROUNDED_1(__double2float_##mode, LOCKSTEP_FTZ(__nvvm_d2f_##ptx, ), float, double) \
  LOCKSTEP_ROUNDED_1(__ll2double_##mode, __nvvm_ll2d_##ptx, double, long long)               \
  LOCKSTEP_ROUNDED_1(__ull2double_##mode, __nvvm_ull2d_##ptx, double, unsigned long long)    \
  LOCKSTEP_ROUNDED_INTEGER(mode, ptx, int, i, int)                                           \
  LOCKSTEP_ROUNDED_INTEGER(mode, ptx, uint, ui, unsigned)                                    \
  LOCKSTEP_ROUNDED_INTEGER(mode, ptx, ll, ll, long long)                                     \
  LOCKSTEP_ROUNDED_INTEGER(mode, ptx, ull, ull, unsigned long long)
LOCKSTEP_ROUNDED(rn, rn)
LOCKSTEP_ROUNDED(rz, rz)
LOCKSTEP_ROUNDED(ru, rp)
LOCKSTEP_ROUNDED(rd, rm)
#undef LOCKSTEP_ROUNDED
#undef LOCKSTEP_ROUNDED_INTEGER
#undef LOCKSTEP_ROUNDED_3
#undef LOCKSTEP_ROUNDED_2
#undef LOCKSTEP_ROUNDED_1

LOCKSTEP_DEVICE double __int2double_rn(int x) { return x; }
LOCKSTEP_DEVICE double __uint2double_rn(unsigned x) { return x; }
LOCKSTEP_DEVICE float __frsqrt_rn(float x) { return 1 / __builtin_sqrt(x); }

LOCKSTEP_DEVICE float __saturatef(float x) { return LOCKSTEP_FTZ(__nvvm_saturate, _f)(x); }
LOCKSTEP_DEVICE float __fdividef(float x, float y) {
  return LOCKSTEP_FTZ(__nvvm_div_approx, _f)(x, y);
}
LOCKSTEP_DEVICE float __sinf(float x) { return LOCKSTEP_FTZ(__nvvm_sin_approx, _f)(x); }
LOCKSTEP_DEVICE float __cosf(float x) { return LOCKSTEP_FTZ(__nvvm_cos_approx, _f)(x); }
LOCKSTEP_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
LOCKSTEP_DEVICE void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}
LOCKSTEP_DEVICE float __tanhf(float x) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

namespace __lockstep {
LOCKSTEP_DEVICE float approximateExp2(float x) { return LOCKSTEP_FTZ(__nvvm_ex2_approx, _f)(x); }
LOCKSTEP_DEVICE float approximateRsqrt(float x) { return LOCKSTEP_FTZ(__nvvm_rsqrt_approx, _f)(x); }
}  // namespace __lockstep

LOCKSTEP_DEVICE float __expf(float x) { return __lockstep::approximateExp2(x * 1.442695041f); }
LOCKSTEP_DEVICE float __exp10f(float x) { return __lockstep::approximateExp2(x * 3.321928095f); }
LOCKSTEP_DEVICE float __log2f(float x) {
  // The instruction is exact for a power of two, so the compiler may know this as a loop's count.
  const unsigned bits = __builtin_bit_cast(unsigned, x);
  if (__builtin_constant_p(x) && x >= 1 && x < 1e19f && bits << 9 == 0)
    return int(bits >> 23) - 127;
  return LOCKSTEP_FTZ(__nvvm_lg2_approx, _f)(x);
}
LOCKSTEP_DEVICE float __logf(float x) { return __log2f(x) * 0.6931471806f; }
LOCKSTEP_DEVICE float __log10f(float x) { return __log2f(x) * 0.3010299957f; }
LOCKSTEP_DEVICE float __powf(float x, float y) {
  return __lockstep::approximateExp2(y * __log2f(x));
}

#undef LOCKSTEP_FTZ
