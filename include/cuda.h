/* The CUDA driver API. Link with -lcuda: the program then picks a GPU or the CPU when it starts. */
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef CUDA_VERSION
#define CUDA_VERSION 13000
#endif
#define CUDAAPI
#define CUDA_CB

#include "lockstep/driver/device_attributes.h"
#include "lockstep/driver/execution_types.h"
#include "lockstep/driver/graph_types.h"
#include "lockstep/driver/handles.h"
#include "lockstep/driver/memory_types.h"
#include "lockstep/driver/obsolete.h"
#include "lockstep/driver/tensor_types.h"
#include "lockstep/driver/texture_types.h"
#include "lockstep/driver/word_types.h"
#include "lockstep/toolkit_mark.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A call whose signature has changed lives under a symbol with a version suffix. */
#define LOCKSTEP_DRIVER_CALL(name, version, parameters) \
  CUresult name parameters __asm__(#name #version);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define LOCKSTEP_STREAM_CALL(name, version, parameters) \
  CUresult name parameters __asm__(#name #version "_ptsz");
#define LOCKSTEP_BLOCKING_CALL(name, async, version, parameters) \
  CUresult name parameters __asm__(#name #version "_ptds");
#endif
#include "lockstep/driver/calls.def"
#undef LOCKSTEP_DRIVER_CALL

#define cuGraphInstantiate cuGraphInstantiateWithFlags

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define cuGetProcAddress(name, address, version, flags, status) \
  cuGetProcAddress(name, address, version,                      \
                   (flags) ? (flags) : CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, status)
#endif

#ifdef __cplusplus
}

/* Signatures from before CUDA 13. */
extern "C++" {
inline CUresult cuCtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate(context, (CUctxCreateParams*)0, flags, device);
}
}
#endif

#endif
