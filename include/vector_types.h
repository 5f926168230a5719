/* The built-in vector types, such as float4, and dim3. */
#pragma once
#define __VECTOR_TYPES_H__

#include "lockstep/keywords.h"

/* X(stem, element): stem1 to stem4 are vectors of that element. */
#define LOCKSTEP_VECTOR_FAMILIES(X) \
  X(char, signed char)              \
  X(uchar, unsigned char)           \
  X(short, short)                   \
  X(ushort, unsigned short)         \
  X(int, int)                       \
  X(uint, unsigned int)             \
  X(float, float)                   \
  LOCKSTEP_WIDE_VECTOR_FAMILIES(X)

/* These also have stem4_16a and stem4_32a, which name their alignment. */
#define LOCKSTEP_WIDE_VECTOR_FAMILIES(X) \
  X(long, long)                          \
  X(ulong, unsigned long)                \
  X(longlong, long long)                 \
  X(ulonglong, unsigned long long)       \
  X(double, double)

#define LOCKSTEP_VECTOR(name, alignment, ...) \
  typedef struct __align__(alignment) name {  \
    __VA_ARGS__;                              \
  } name;
#define LOCKSTEP_FAMILY(stem, T)                  \
  LOCKSTEP_VECTOR(stem##1, sizeof(T), T x)        \
  LOCKSTEP_VECTOR(stem##2, 2 * sizeof(T), T x, y) \
  LOCKSTEP_VECTOR(stem##3, sizeof(T), T x, y, z)  \
  LOCKSTEP_VECTOR(stem##4, sizeof(T) < 4 ? 4 * sizeof(T) : 16, T x, y, z, w)
#define LOCKSTEP_WIDE_FAMILY(stem, T)            \
  LOCKSTEP_VECTOR(stem##4_16a, 16, T x, y, z, w) \
  LOCKSTEP_VECTOR(stem##4_32a, 32, T x, y, z, w)
LOCKSTEP_VECTOR_FAMILIES(LOCKSTEP_FAMILY)
LOCKSTEP_WIDE_VECTOR_FAMILIES(LOCKSTEP_WIDE_FAMILY)
#undef LOCKSTEP_WIDE_FAMILY
#undef LOCKSTEP_FAMILY
#undef LOCKSTEP_VECTOR

#if defined(__cplusplus) && __cplusplus >= 201103L
#define LOCKSTEP_CONSTEXPR constexpr
#else
#define LOCKSTEP_CONSTEXPR
#endif

typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
  __host__ __device__ LOCKSTEP_CONSTEXPR dim3(unsigned int __x = 1, unsigned int __y = 1,
                                              unsigned int __z = 1)
      : x(__x), y(__y), z(__z) {}
  __host__ __device__ LOCKSTEP_CONSTEXPR dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
#if __cplusplus >= 201103L
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
#endif
} dim3;
