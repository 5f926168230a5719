// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once

#include "lockstep/device/support.h"

// These have no memory. The compiler turns each use into reads of special registers.
extern "C" {
extern const __attribute__((device)) uint3 threadIdx, blockIdx;
extern const __attribute__((device)) dim3 blockDim, gridDim;
}

constexpr int warpSize = 32;
