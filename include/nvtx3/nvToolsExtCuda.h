/* NVTX names for the driver API's objects. */
#pragma once

#include "../cuda.h"
#include "nvToolsExt.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
LOCKSTEP_NVTX_TEXT(void, nvtxNameCuDevice, , CUdevice device, )
LOCKSTEP_NVTX_TEXT(void, nvtxNameCuContext, , CUcontext context, )
LOCKSTEP_NVTX_TEXT(void, nvtxNameCuStream, , CUstream stream, )
LOCKSTEP_NVTX_TEXT(void, nvtxNameCuEvent, , CUevent event, )
#pragma GCC diagnostic pop

#define nvtxNameCuDevice nvtxNameCuDeviceA
#define nvtxNameCuContext nvtxNameCuContextA
#define nvtxNameCuStream nvtxNameCuStreamA
#define nvtxNameCuEvent nvtxNameCuEventA
