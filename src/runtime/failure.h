// How runtime calls fail. Code throws a Failure; the call's entry point returns its code.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

namespace lockstep::runtime {

struct Failure {
  cudaError_t code;
};

/// The two APIs give the same number to the same error.
inline cudaError_t toRuntime(CUresult result) { return static_cast<cudaError_t>(result); }

inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!condition) throw Failure{otherwise};
}

inline void check(cudaError_t outcome) { require(outcome == cudaSuccess, outcome); }
inline void check(CUresult result) { check(toRuntime(result)); }

/// A pointer argument that must not be null.
template <class T>
T* required(T* pointer) {
  require(pointer != nullptr);
  return pointer;
}

/// Makes an error the calling thread's last one, and passes it on.
cudaError_t record(cudaError_t outcome);

/// The code of the exception that is being handled.
cudaError_t currentError();

}  // namespace lockstep::runtime
