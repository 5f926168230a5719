/* Some libraries include the second half of NVIDIA's cuda_fp16.h by this name. */
#include "cuda_fp16.h"
