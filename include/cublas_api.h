/* cuBLAS's calls under their symbols, such as cublasSgemm_v2. Programs include cublas_v2.h. */
#pragma once
#define CUBLAS_API_H_

#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VER_MINOR 1
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VER_BUILD 0
#define CUBLAS_VERSION (CUBLAS_VER_MAJOR * 10000 + CUBLAS_VER_MINOR * 100 + CUBLAS_VER_PATCH)
#define CUBLASWINAPI

#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "lockstep/libs/cublas_types.h"

LOCKSTEP_BEGIN_CALLS
#define LOCKSTEP_CUBLAS_CALL(name, version, width, parameters, function) \
  cublasStatus_t name##version##width parameters;
#define LOCKSTEP_CUBLAS_QUERY(Result, name, parameters, function) Result name parameters;
#define LOCKSTEP_CUBLAS_MISSING(name, feature) \
  LOCKSTEP_DECLARE_MISSING(cublasStatus_t, name, feature)
#include "lockstep/libs/cublas.def"
LOCKSTEP_END_CALLS
