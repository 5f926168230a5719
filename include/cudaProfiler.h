/* The profiler calls are declared with the rest of the driver API. */
#pragma once

#include "cuda.h"
