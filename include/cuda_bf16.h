/* bfloat16, the upper half of a float: __nv_bfloat16, __nv_bfloat162 and their functions. C gets
 * only the raw structs. */
#pragma once
#pragma GCC system_header
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#include "cuda_fp16.h"
#include "vector_functions.h"

typedef struct __align__(2) {
  unsigned short x;
} __nv_bfloat16_raw;

typedef struct __align__(4) {
  unsigned short x, y;
} __nv_bfloat162_raw;

#ifdef __cplusplus

#include "lockstep/narrow/instructions.h"

#define LOCKSTEP_ONE __nv_bfloat16
#define LOCKSTEP_TWO __nv_bfloat162
#define LOCKSTEP_OTHER __half
#define LOCKSTEP_FORMAT __lockstep::Bfloat16
#define LOCKSTEP_NAME(before, after) before##bfloat16##after
#define LOCKSTEP_RAW(two) __nv_bfloat16##two##_raw
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define LOCKSTEP_CONVERSIONS 0
#else
#define LOCKSTEP_CONVERSIONS 1
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define LOCKSTEP_OPERATORS 0
#else
#define LOCKSTEP_OPERATORS 1
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define LOCKSTEP_PAIR_OPERATORS 0
#else
#define LOCKSTEP_PAIR_OPERATORS 1
#endif

#include "lockstep/narrow/types.inc"

#include "lockstep/narrow/functions.inc"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)

#endif
