/* The CUDA runtime. Every CUDA compilation includes this first; plain C and C++ may too. */
#pragma once
#define __CUDA_RUNTIME_H__

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "library_types.h"
#include "vector_functions.h"

#ifdef __cplusplus
#include "lockstep/runtime/overloads.h"
#endif

#ifdef __CUDA__
#include "lockstep/device/all.h"
#include "lockstep/runtime/texture_references.h"
#endif
