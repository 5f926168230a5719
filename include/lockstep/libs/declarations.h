/* What the headers of the numerical libraries share. */
#pragma once

#include <stdint.h>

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
