// Stands before the header in which Thrust, CUB and libcu++ find out their compiler. They support
// clang, but would take it for nvcc, and then call builtins that only nvcc has in device code.
#pragma once

#include "cuda.h"  // under clang, they take the version from CUDA_VERSION

#pragma push_macro("__NVCC__")
#undef __NVCC__
#include_next <cuda/std/__cccl/compiler.h>
#pragma pop_macro("__NVCC__")

// They would otherwise expect the E8M0, 6-bit and 4-bit formats along with cuda_fp8.h.
#ifndef CCCL_DISABLE_NVFP8_SUPPORT
#define CCCL_DISABLE_NVFP8_SUPPORT
#endif

// CUB's ranges for profilers need NVTX's internals.
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif
