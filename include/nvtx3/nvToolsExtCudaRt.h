/* NVTX names for the runtime API's objects. */
#pragma once

#include "../cuda_runtime_api.h"
#include "nvToolsExt.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
LOCKSTEP_NVTX_TEXT(void, nvtxNameCudaDevice, , int device, )
LOCKSTEP_NVTX_TEXT(void, nvtxNameCudaStream, , cudaStream_t stream, )
LOCKSTEP_NVTX_TEXT(void, nvtxNameCudaEvent, , cudaEvent_t event, )
#pragma GCC diagnostic pop

#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
