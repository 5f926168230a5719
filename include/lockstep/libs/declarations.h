/* What the headers of the numerical libraries share. */
#pragma once

#include <stdint.h>

#include "../../cuComplex.h"
#include "../../cuda_runtime_api.h"
#include "../../library_types.h"

#ifdef __cplusplus
#define LOCKSTEP_BEGIN_CALLS \
  extern "C" {               \
  _Pragma("GCC visibility push(default)")
#define LOCKSTEP_END_CALLS      \
  _Pragma("GCC visibility pop") \
  }
#else
#define LOCKSTEP_BEGIN_CALLS
#define LOCKSTEP_END_CALLS
#endif

/* Using a call that is not supported is a compile-time error that names it. */
#if defined(__cplusplus) && (defined(__clang__) || __GNUC__ >= 12)
#define LOCKSTEP_DECLARE_MISSING(status, name, feature) \
  status name(...) __attribute__((unavailable("Lockstep does not support " feature)));
#else
#define LOCKSTEP_DECLARE_MISSING(status, name, feature)
#endif
