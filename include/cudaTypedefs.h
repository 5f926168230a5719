/* The types of the driver's calls, for pointers from cuGetProcAddress or cudaGetDriverEntryPoint.
 */
#pragma once
#pragma GCC system_header

#include "cuda.h"

#define LOCKSTEP_DRIVER_CALL(name, version, parameters) typedef CUresult(*PFN_##name) parameters;
#include "lockstep/driver/calls.def"
#undef LOCKSTEP_DRIVER_CALL

/* A name with a number has the signature that the call has had since that version of CUDA. */
#define LOCKSTEP_SINCE(name, version) typedef PFN_##name PFN_##name##_v##version;
LOCKSTEP_SINCE(cuDeviceGetAttribute, 2000)
LOCKSTEP_SINCE(cuDriverGetVersion, 2020)
LOCKSTEP_SINCE(cuGetErrorName, 6000)
LOCKSTEP_SINCE(cuGetErrorString, 6000)
LOCKSTEP_SINCE(cuGetProcAddress, 12000)
LOCKSTEP_SINCE(cuLaunchKernel, 4000)
LOCKSTEP_SINCE(cuLaunchKernelEx, 11060)
LOCKSTEP_SINCE(cuOccupancyMaxActiveClusters, 11070)
LOCKSTEP_SINCE(cuOccupancyMaxPotentialClusterSize, 11070)
LOCKSTEP_SINCE(cuTensorMapEncodeIm2col, 12000)
LOCKSTEP_SINCE(cuTensorMapEncodeTiled, 12000)
LOCKSTEP_SINCE(cuTensorMapReplaceAddress, 12000)
#undef LOCKSTEP_SINCE
