/* make_float4 and its kin. */
#pragma once
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#define LOCKSTEP_MAKER(name, parameters, ...)   \
  LOCKSTEP_INLINE name make_##name parameters { \
    name __vector = {__VA_ARGS__};              \
    return __vector;                            \
  }
#define LOCKSTEP_MAKER4(name, T) \
  LOCKSTEP_MAKER(name, (T __x, T __y, T __z, T __w), __x, __y, __z, __w)
#define LOCKSTEP_FAMILY(stem, T)                                \
  LOCKSTEP_MAKER(stem##1, (T __x), __x)                         \
  LOCKSTEP_MAKER(stem##2, (T __x, T __y), __x, __y)             \
  LOCKSTEP_MAKER(stem##3, (T __x, T __y, T __z), __x, __y, __z) \
  LOCKSTEP_MAKER4(stem##4, T)
#define LOCKSTEP_WIDE_FAMILY(stem, T) \
  LOCKSTEP_MAKER4(stem##4_16a, T) LOCKSTEP_MAKER4(stem##4_32a, T)
LOCKSTEP_VECTOR_FAMILIES(LOCKSTEP_FAMILY)
LOCKSTEP_WIDE_VECTOR_FAMILIES(LOCKSTEP_WIDE_FAMILY)
#undef LOCKSTEP_WIDE_FAMILY
#undef LOCKSTEP_FAMILY
#undef LOCKSTEP_MAKER4
#undef LOCKSTEP_MAKER
