// Stands before the header in which Thrust, CUB and libcu++ find out their compiler. They support
// clang, but would take it for nvcc, and then call builtins that only nvcc has in device code.
#pragma once

#ifndef __CUDACC_RTC__
#include "cuda.h"  // under clang, they take the version from CUDA_VERSION
#endif
#include "lockstep/cccl_settings.h"

#pragma push_macro("__NVCC__")
#undef __NVCC__
#include_next <cuda/std/__cccl/compiler.h>
#pragma pop_macro("__NVCC__")
