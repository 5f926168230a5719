// From here on, the text of a kernel makes a function for the fibres of threads.h.
#pragma once

#undef KERNEL
#undef SHARED
#define KERNEL(name) void name(PARAMETERS)
#define SHARED static

#define __syncthreads() barrier(false)
#define __syncthreads_count barrier
#define __ballot_sync ballot
#define __shfl_sync shuffle
#define __shfl_up_sync(members, value, step) shuffle(members, value, lane - (step))
#define __shfl_down_sync(members, value, step) shuffle(members, value, lane + (step))
#define __shfl_xor_sync(members, value, step) shuffle(members, value, lane ^ (step))
#define atomicAdd(address, value) (*(address) += (value))
