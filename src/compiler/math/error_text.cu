// The names and descriptions of the runtime's errors, for kernels.
#include <cuda_runtime.h>

namespace __lockstep {

__device__ const char* errorName(cudaError_t error) {
#define LOCKSTEP_ERROR(name, value, text) \
  if (error == name) return #name;
#include "lockstep/runtime/errors.def"
#undef LOCKSTEP_ERROR
  return errorText(error);
}

__device__ const char* errorText(cudaError_t error) {
#define LOCKSTEP_ERROR(name, value, text) \
  if (error == name) return text;
#include "lockstep/runtime/errors.def"
#undef LOCKSTEP_ERROR
  return "unrecognized error code";
}

}  // namespace __lockstep
