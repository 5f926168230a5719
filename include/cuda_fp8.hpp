/* Some libraries include the second half of NVIDIA's cuda_fp8.h by this name. */
#include "cuda_fp8.h"
