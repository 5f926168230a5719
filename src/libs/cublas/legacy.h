// The calls of cublas.h, which share one handle and keep their status for cublasGetError.
#pragma once

#include <cctype>
#include <utility>

#include "libs/cublas/routines.h"

namespace lockstep::libs::blas {

struct LegacyState {
  cublasContext handle;
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
};

/// The interface has no other place for it.
inline LegacyState legacyState;

/// An argument as the new call takes it.
template <class Parameter, class Argument>
Parameter modernised(Argument& argument) {
  if constexpr (std::is_same_v<Argument, char>) {
    const std::string_view letters = std::is_same_v<Parameter, Op>     ? "NTC"
                                     : std::is_same_v<Parameter, Fill> ? "LU"
                                     : std::is_same_v<Parameter, Side> ? "LR"
                                                                       : "NU";
    return static_cast<Parameter>(
        std::min(letters.find(static_cast<char>(std::toupper(argument))), letters.size()));
  } else if constexpr (std::is_pointer_v<Parameter> && !std::is_pointer_v<Argument>) {
    return &argument;
  } else {
    return argument;
  }
}

template <class... Parameters, class... Arguments>
void callModern(cublasStatus_t (*routine)(cublasHandle_t, Parameters...), Arguments&... arguments) {
  legacyState.status = routine(&legacyState.handle, modernised<Parameters>(arguments)...);
}

template <class Result, auto routine, class... Arguments>
Result legacy(Arguments... arguments) {
  if constexpr (std::is_void_v<Result>) {
    callModern(routine, arguments...);
  } else {
    Result result = {};
    callModern(routine, arguments..., result);
    return result;
  }
}

/// It works in place.
template <auto routine, class T>
void legacyTrmm(char side, char fill, char op, char diagonal, int m, int n, T alpha, const T* a,
                int lda, T* b, int ldb) {
  callModern(routine, side, fill, op, diagonal, m, n, alpha, a, lda, b, ldb, b, ldb);
}

inline cublasStatus_t legacyInit() {
  return isDeviceUsable() ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

inline cublasStatus_t legacyShutdown() {
  legacyState = {};
  return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t legacyError() {
  return std::exchange(legacyState.status, CUBLAS_STATUS_SUCCESS);
}

inline cublasStatus_t legacyVersion(int* version) {
  return statusOf(CUBLAS_STATUS_ALLOC_FAILED, [&] { getVersion(nullptr, version); });
}

inline cublasStatus_t legacyAllocate(int n, int elementBytes, void** memory) {
  if (n <= 0 || elementBytes <= 0 || memory == nullptr) return kInvalid;
  const CUresult result = driverInContext().cuMemAlloc(reinterpret_cast<CUdeviceptr*>(memory),
                                                       static_cast<size_t>(n) * elementBytes);
  return result == CUDA_SUCCESS ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

inline cublasStatus_t legacyFree(void* memory) {
  const bool isFreed =
      memory == nullptr ||
      driverInContext().cuMemFree(reinterpret_cast<CUdeviceptr>(memory)) == CUDA_SUCCESS;
  return isFreed ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INTERNAL_ERROR;
}

inline cublasStatus_t legacySetStream(cudaStream_t stream) {
  legacyState.handle.theStream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace lockstep::libs::blas
