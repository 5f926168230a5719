// min and max for host and device code. With an overload missing, max(float, float) would quietly
// convert to int.
#pragma once

#include "lockstep/device/support.h"

#define LOCKSTEP_INTEGER_MIN_MAX(prefix, Result, Left, Right) \
  LOCKSTEP_HOST_DEVICE Result prefix##min(Left a, Right b) {  \
    return __builtin_elementwise_min((Result)a, (Result)b);   \
  }                                                           \
  LOCKSTEP_HOST_DEVICE Result prefix##max(Left a, Right b) {  \
    return __builtin_elementwise_max((Result)a, (Result)b);   \
  }
#define LOCKSTEP_EITHER_SIGN(Value)                                          \
  LOCKSTEP_INTEGER_MIN_MAX(, Value, Value, Value)                            \
  LOCKSTEP_INTEGER_MIN_MAX(, unsigned Value, unsigned Value, unsigned Value) \
  LOCKSTEP_INTEGER_MIN_MAX(, unsigned Value, Value, unsigned Value)          \
  LOCKSTEP_INTEGER_MIN_MAX(, unsigned Value, unsigned Value, Value)
#define LOCKSTEP_FLOAT_MIN_MAX(suffix, Result, Left, Right)                                 \
  LOCKSTEP_HOST_DEVICE Result min(Left a, Right b) { return __builtin_fmin##suffix(a, b); } \
  LOCKSTEP_HOST_DEVICE Result max(Left a, Right b) { return __builtin_fmax##suffix(a, b); }

LOCKSTEP_EITHER_SIGN(int)
LOCKSTEP_EITHER_SIGN(long)
LOCKSTEP_EITHER_SIGN(long long)
LOCKSTEP_INTEGER_MIN_MAX(u, unsigned, unsigned, unsigned)
LOCKSTEP_INTEGER_MIN_MAX(ll, long long, long long, long long)
LOCKSTEP_INTEGER_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)
LOCKSTEP_FLOAT_MIN_MAX(f, float, float, float)
LOCKSTEP_FLOAT_MIN_MAX(, double, double, double)
LOCKSTEP_FLOAT_MIN_MAX(, double, float, double)
LOCKSTEP_FLOAT_MIN_MAX(, double, double, float)

#undef LOCKSTEP_FLOAT_MIN_MAX
#undef LOCKSTEP_EITHER_SIGN
#undef LOCKSTEP_INTEGER_MIN_MAX
