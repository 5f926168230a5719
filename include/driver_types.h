/* The types of the runtime API. Layouts and values are those of CUDA 13.0. */
#pragma once
#define __DRIVER_TYPES_H__

#ifndef __CUDACC_RTC__
#include <limits.h>
#include <stddef.h>
#endif

#include "vector_types.h"

typedef enum cudaError {
#define LOCKSTEP_ERROR(name, value, text) name = value,
#include "lockstep/runtime/errors.def"
#undef LOCKSTEP_ERROR
} cudaError_t;

/* These handles are the driver API's own, so a program may pass them to either. */
typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef struct CUfunc_st* cudaFunction_t;
typedef struct CUkern_st* cudaKernel_t;
typedef struct CUlib_st* cudaLibrary_t;
typedef struct CUmemPoolHandle_st* cudaMemPool_t;
typedef struct CUgraph_st* cudaGraph_t;
typedef struct CUgraphNode_st* cudaGraphNode_t;
typedef struct CUgraphExec_st* cudaGraphExec_t;
typedef struct CUuserObject_st* cudaUserObject_t;

#include "lockstep/runtime/device_types.h"
#include "lockstep/runtime/launch_types.h"
#include "lockstep/runtime/memory_types.h"

#include "lockstep/runtime/graph_types.h"
