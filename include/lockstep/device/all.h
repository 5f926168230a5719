// Everything that device code may use without an #include. cuda_runtime.h includes this in a CUDA
// compilation, after the keywords and the vector types.
//
// Every program pays for parsing these files, so long definitions belong in the device library
// (src/compiler/math). Users' macros are already defined here: avoid names such as N and T.
#pragma once
#pragma clang system_header

#include "lockstep/device/support.h"

#include "lockstep/device/atomics.h"
#include "lockstep/device/builtin_variables.h"
#include "lockstep/device/c_library.h"
#include "lockstep/device/clusters.h"
#include "lockstep/device/device_runtime.h"
#include "lockstep/device/float_intrinsics.h"
#include "lockstep/device/integer_intrinsics.h"
#include "lockstep/device/math.h"
#include "lockstep/device/memory_intrinsics.h"
#include "lockstep/device/min_max.h"
#include "lockstep/device/ordered_atomics.h"
#include "lockstep/device/synchronization.h"
#include "lockstep/device/textures.h"
#include "lockstep/device/warp.h"

#ifndef __CUDACC_RTC__
// nvcc includes these for every program. They must follow the device overloads: clang makes a
// constexpr function such as std::sin(float) callable in kernels unless it has seen one.
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>

#include "lockstep/device/host_math.h"
#endif

// nvcc wraps lambdas for the device in types with limits. To clang they are ordinary lambdas.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
