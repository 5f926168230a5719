/* Some libraries include the second half of NVIDIA's cuda_bf16.h by this name. */
#include "cuda_bf16.h"
