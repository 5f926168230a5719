// threadIdx, blockIdx, blockDim, gridDim and warpSize.
//
// Each is an empty constant whose members are properties, so `threadIdx.x` reads the special
// register where it stands. Unlike a macro, such a name can be copied, and hidden by a local.
#pragma once

#include "lockstep/device/support.h"

#define LOCKSTEP_AXIS(special, axis)                     \
  __declspec(property(get = read_##axis)) unsigned axis; \
  static LOCKSTEP_DEVICE unsigned read_##axis() {        \
    return __nvvm_read_ptx_sreg_##special##_##axis();    \
  }

#define LOCKSTEP_BUILTIN_VARIABLE(name, Type, special)                \
  namespace __lockstep {                                              \
  struct Type {                                                       \
    LOCKSTEP_AXIS(special, x)                                         \
    LOCKSTEP_AXIS(special, y)                                         \
    LOCKSTEP_AXIS(special, z)                                         \
    LOCKSTEP_DEVICE operator uint3() const { return uint3{x, y, z}; } \
    LOCKSTEP_DEVICE operator dim3() const { return dim3(x, y, z); }   \
  };                                                                  \
  }                                                                   \
  constexpr __lockstep::Type name{};

LOCKSTEP_BUILTIN_VARIABLE(threadIdx, ThreadIndex, tid)
LOCKSTEP_BUILTIN_VARIABLE(blockIdx, BlockIndex, ctaid)
LOCKSTEP_BUILTIN_VARIABLE(blockDim, BlockSize, ntid)
LOCKSTEP_BUILTIN_VARIABLE(gridDim, GridSize, nctaid)

#undef LOCKSTEP_BUILTIN_VARIABLE
#undef LOCKSTEP_AXIS

constexpr int warpSize = 32;
