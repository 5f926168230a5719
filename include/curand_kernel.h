// cuRAND's generators for kernels. They need no library.
#pragma once
#pragma GCC system_header
#define CURAND_KERNEL_H_

#ifdef __CUDACC_RTC__
typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];
#else
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "curand.h"
#endif

#include "lockstep/random/distributions.h"

#if defined(__clang__) || __GNUC__ >= 12
typedef struct curandStateMtgp32 curandStateMtgp32_t
    __attribute__((unavailable("Lockstep does not support MTGP32 in kernels")));
__host__ __device__ unsigned curand_discrete(...) __attribute__((
    unavailable("Lockstep does not support tables of distributions; use curand_poisson")));
#endif
