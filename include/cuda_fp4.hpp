/* Some libraries include the second half of NVIDIA's cuda_fp4.h by this name. */
#include "cuda_fp4.h"
