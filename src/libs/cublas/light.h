// cuBLASLt ("light"): the functions that cublasLt.def names, but for those of descriptors.h.
#pragma once

#include "libs/cublas/descriptors.h"

namespace lockstep::libs::blas {

void createLight(cublasLtHandle_t* handle);
void destroyLight(const Call&);
inline size_t lightVersion() { return CUBLAS_VERSION; }

void findAlgorithm(const Call&, Matmul::Handle, Layout::Handle, Layout::Handle, Layout::Handle,
                   Layout::Handle, Preference::Handle, int, cublasLtMatmulHeuristicResult_t*, int*);
void checkAlgorithm(const Call&, Matmul::Handle, Layout::Handle, Layout::Handle, Layout::Handle,
                    Layout::Handle, const cublasLtMatmulAlgo_t*, cublasLtMatmulHeuristicResult_t*);
void matmul(const Call&, Matmul::Handle, const void*, const void*, Layout::Handle, const void*,
            Layout::Handle, const void*, const void*, Layout::Handle, void*, Layout::Handle,
            const cublasLtMatmulAlgo_t*, void*, size_t, cudaStream_t);
void transform(const Call&, Transform::Handle, const void*, const void*, Layout::Handle,
               const void*, const void*, Layout::Handle, void*, Layout::Handle, cudaStream_t);

}  // namespace lockstep::libs::blas
