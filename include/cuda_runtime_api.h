/* The CUDA runtime API for C and C++. The calls are listed in lockstep/runtime/calls.def. */
#pragma once
#define __CUDA_RUNTIME_API_H__

#define CUDART_VERSION 13000

#include "builtin_types.h"
#include "lockstep/toolkit_mark.h"

/* Each call has a twin whose default stream is the calling thread's own. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define LOCKSTEP_SYMBOL(name) __asm__(#name "_ptsz")
#else
#define LOCKSTEP_SYMBOL(name)
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define LOCKSTEP_CALL(name, parameters, function, arguments) \
  cudaError_t name parameters LOCKSTEP_SYMBOL(name);
#define LOCKSTEP_FORWARD LOCKSTEP_CALL
#include "lockstep/runtime/calls.def"

#define LOCKSTEP_MISSING(name, feature) LOCKSTEP_DECLARE_MISSING(cudaError_t, name, feature)
#include "lockstep/runtime/missing.def"

cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char* cudaGetErrorName(cudaError_t error);
const char* cudaGetErrorString(cudaError_t error);
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind);

#ifdef __cplusplus
/* What the compiler makes of <<<grid, block, sharedBytes, stream>>>. */
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes = 0,
                                     cudaStream_t stream = 0)
    LOCKSTEP_SYMBOL(__cudaPushCallConfiguration);
#endif

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#undef LOCKSTEP_SYMBOL

#include "lockstep/runtime/removed.h"
