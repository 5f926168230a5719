// What the random generators share.
#pragma once

#include "../../vector_functions.h"

#define LOCKSTEP_RANDOM inline __host__ __device__

/// Skipping ahead is long, and unrolled it would take seconds to compile.
#ifdef __clang__
#define LOCKSTEP_ROLLED _Pragma("nounroll")
#else
#define LOCKSTEP_ROLLED
#endif

/// The second of a pair of normal numbers waits in the state. The names are NVIDIA's.
#define LOCKSTEP_SPARE_NORMALS               \
  int boxmuller_flag, boxmuller_flag_double; \
  float boxmuller_extra;                     \
  double boxmuller_extra_double
