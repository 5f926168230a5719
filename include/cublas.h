/* The first interface of cuBLAS, without handles. New programs include cublas_v2.h. */
#pragma once
#define CUBLAS_H_

#ifdef CUBLAS_V2_H_
#error "cublas.h and cublas_v2.h give the same names to different calls: include only one"
#endif

#include "cublas_api.h"
#include "cuda_runtime.h"

typedef cublasStatus_t cublasStatus;

LOCKSTEP_BEGIN_CALLS
#define LOCKSTEP_CUBLAS_LEGACY(Result, name, parameters, function) Result name parameters;
#include "lockstep/libs/cublas_legacy.def"
LOCKSTEP_END_CALLS
