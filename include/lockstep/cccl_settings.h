// What NVIDIA's libraries must be told. The preludes include this too, since a copy of
// those libraries that a program names with -I comes before our cuda/std/__cccl/compiler.h.
#pragma once

// They would otherwise expect the E8M0, 6-bit and 4-bit formats along with cuda_fp8.h.
#ifndef CCCL_DISABLE_NVFP8_SUPPORT
#define CCCL_DISABLE_NVFP8_SUPPORT
#endif

// CUB's ranges for profilers need NVTX's internals.
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif

// CUTLASS leaves this out for clang. Its tensor maps would then be copied to local memory.
#define CUTLASS_GRID_CONSTANT __grid_constant__
