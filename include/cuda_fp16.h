/* IEEE half precision: __half, __half2 and their functions. C gets only the raw structs. */
#pragma once
#pragma GCC system_header
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#include "vector_functions.h"

typedef struct __align__(2) {
  unsigned short x;
} __half_raw;

typedef struct __align__(4) {
  unsigned short x, y;
} __half2_raw;

#ifdef __cplusplus

#include "lockstep/narrow/instructions.h"

#define LOCKSTEP_ONE __half
#define LOCKSTEP_TWO __half2
#define LOCKSTEP_OTHER __nv_bfloat16
#define LOCKSTEP_FORMAT __lockstep::Half
#define LOCKSTEP_NAME(before, after) before##half##after
#define LOCKSTEP_RAW(two) __half##two##_raw
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define LOCKSTEP_CONVERSIONS 0
#else
#define LOCKSTEP_CONVERSIONS 1
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define LOCKSTEP_OPERATORS 0
#else
#define LOCKSTEP_OPERATORS 1
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define LOCKSTEP_PAIR_OPERATORS 0
#else
#define LOCKSTEP_PAIR_OPERATORS 1
#endif

#include "lockstep/narrow/types.inc"

#include "lockstep/narrow/functions.inc"

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)

#endif
