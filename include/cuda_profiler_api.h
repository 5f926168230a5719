/* The profiler calls are declared with the rest of the runtime. */
#pragma once
#define __CUDA_PROFILER_API_H__

#include "cuda_runtime_api.h"
