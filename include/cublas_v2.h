/* cuBLAS. Link with -lcublas. The calls are listed in lockstep/libs/cublas.def. */
#pragma once
#define CUBLAS_V2_H_

#ifdef CUBLAS_H_
#error "cublas.h and cublas_v2.h give the same names to different calls: include only one"
#endif

#include "cublas_api.h"

/* cublasSgemm is another name for cublasSgemm_v2. */
LOCKSTEP_BEGIN_CALLS
#define LOCKSTEP_RENAME(name, symbol, parameters)
#define LOCKSTEP_RENAME_v2(name, symbol, parameters) \
  cublasStatus_t name parameters __asm__(#symbol);
#define LOCKSTEP_CUBLAS_CALL(name, version, width, parameters, function) \
  LOCKSTEP_RENAME##version(name##width, name##version##width, parameters)
#include "lockstep/libs/cublas.def"
#undef LOCKSTEP_RENAME
#undef LOCKSTEP_RENAME_v2
LOCKSTEP_END_CALLS

#ifdef __cplusplus
/* Before CUDA 11 the compute type was a data type. */
extern "C++" {
inline cublasStatus_t cublasMigrateComputeType(cublasHandle_t, cudaDataType_t type,
                                               cublasComputeType_t* compute) {
  const bool isSingle = type == CUDA_R_32F || type == CUDA_C_32F;
  const bool isDouble = type == CUDA_R_64F || type == CUDA_C_64F;
  if (!isSingle && !isDouble && type != CUDA_R_16F && type != CUDA_R_32I)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  *compute = isSingle             ? CUBLAS_COMPUTE_32F
             : isDouble           ? CUBLAS_COMPUTE_64F
             : type == CUDA_R_16F ? CUBLAS_COMPUTE_16F
                                  : CUBLAS_COMPUTE_32I;
  return CUBLAS_STATUS_SUCCESS;
}

#define LOCKSTEP_OLD_GEMM(name, Source, Target, stride, count, passStride, passCount)           \
  inline cublasStatus_t name(                                                                   \
      cublasHandle_t _handle, cublasOperation_t _opA, cublasOperation_t _opB, int _m, int _n,   \
      int _k, const void* _alpha, Source _a, cudaDataType _aType, int _lda stride(_strideA),    \
      Source _b, cudaDataType _bType, int _ldb stride(_strideB), const void* _beta, Target _c,  \
      cudaDataType _cType, int _ldc stride(_strideC) count(_count), cudaDataType _type,         \
      cublasGemmAlgo_t _algorithm) {                                                            \
    cublasComputeType_t _compute;                                                               \
    if (const cublasStatus_t _status = cublasMigrateComputeType(_handle, _type, &_compute))     \
      return _status;                                                                           \
    return name(_handle, _opA, _opB, _m, _n, _k, _alpha, _a, _aType, _lda passStride(_strideA), \
                _b, _bType, _ldb passStride(_strideB), _beta, _c, _cType,                       \
                _ldc passStride(_strideC) passCount(_count), _compute, _algorithm);             \
  }
#define LOCKSTEP_NONE(name)
#define LOCKSTEP_STRIDE(name) , long long name
#define LOCKSTEP_COUNT(name) , int name
#define LOCKSTEP_PASS(name) , name
LOCKSTEP_OLD_GEMM(cublasGemmEx, const void*, void*, LOCKSTEP_NONE, LOCKSTEP_NONE, LOCKSTEP_NONE,
                  LOCKSTEP_NONE)
LOCKSTEP_OLD_GEMM(cublasGemmBatchedEx, const void* const*, void* const*, LOCKSTEP_NONE,
                  LOCKSTEP_COUNT, LOCKSTEP_NONE, LOCKSTEP_PASS)
LOCKSTEP_OLD_GEMM(cublasGemmStridedBatchedEx, const void*, void*, LOCKSTEP_STRIDE, LOCKSTEP_COUNT,
                  LOCKSTEP_PASS, LOCKSTEP_PASS)
#undef LOCKSTEP_OLD_GEMM
#undef LOCKSTEP_NONE
#undef LOCKSTEP_STRIDE
#undef LOCKSTEP_COUNT
#undef LOCKSTEP_PASS
}
#endif
