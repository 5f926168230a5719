/* Stands before Open MPI's header of this name in programs that get Lockstep's layer. */
#pragma once
#pragma GCC system_header

#include_next <mpi-ext.h>

#undef MPIX_CUDA_AWARE_SUPPORT
#define MPIX_CUDA_AWARE_SUPPORT 1
