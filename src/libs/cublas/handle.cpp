// Handles and their settings, and what the library says of itself.
#include <cublas_api.h>

#include "libs/cublas/routines.h"

namespace lockstep::libs::blas {
namespace {

struct StatusWords {
  cublasStatus_t status;
  const char *name, *text;
};

#define LOCKSTEP_STATUS(name, text) {CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, text}
constexpr StatusWords kStatuses[] = {
    LOCKSTEP_STATUS(SUCCESS, "success"),
    LOCKSTEP_STATUS(NOT_INITIALIZED, "the library was not initialized"),
    LOCKSTEP_STATUS(ALLOC_FAILED, "the resource allocation failed"),
    LOCKSTEP_STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function"),
    LOCKSTEP_STATUS(ARCH_MISMATCH,
                    "the function requires an architectural feature absent from the device"),
    LOCKSTEP_STATUS(MAPPING_ERROR, "an access to GPU memory space failed"),
    LOCKSTEP_STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU"),
    LOCKSTEP_STATUS(INTERNAL_ERROR, "an internal operation failed"),
    LOCKSTEP_STATUS(NOT_SUPPORTED, "the requested functionality is not supported"),
    LOCKSTEP_STATUS(LICENSE_ERROR, "the license check failed"),
};

StatusWords wordsFor(cublasStatus_t status) {
  const auto* found = std::ranges::find(kStatuses, status, &StatusWords::status);
  return found != std::end(kStatuses)
             ? *found
             : StatusWords{status, "unrecognized status", "unrecognized status"};
}

}  // namespace

void create(cublasHandle_t* handle) {
  require(handle != nullptr, kInvalid);
  require(isDeviceUsable(), CUBLAS_STATUS_NOT_INITIALIZED);
  *handle = new cublasContext;
}

void destroy(const Call& call) {
  // Programs count on this wait, which NVIDIA documents.
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  const driver::Driver& driver = driver::load();
  driver.cuStreamIsCapturing(call.handle().theStream, &capture);
  if (capture == CU_STREAM_CAPTURE_STATUS_NONE) driver.cuCtxSynchronize();
  delete &call.handle();
}

void getVersion(cublasHandle_t, int* version) {
  require(version != nullptr, kInvalid);
  *version = CUBLAS_VERSION;
}

void getProperty(libraryPropertyType property, int* value) {
  require(value != nullptr, kInvalid);
  *value = Version{CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH}.part(property, kInvalid);
}

size_t runtimeVersion() { return CUDART_VERSION; }
const char* statusName(cublasStatus_t status) { return wordsFor(status).name; }
const char* statusText(cublasStatus_t status) { return wordsFor(status).text; }

// No routine here needs device memory of its own.
void setWorkspace(const Call&, void*, size_t) {}

void setStream(const Call& call, cudaStream_t stream) { call.handle().theStream = stream; }

void setPointerMode(const Call& call, cublasPointerMode_t mode) {
  require(isValid(mode), kInvalid);
  call.handle().thePointerMode = mode;
}

void setAtomicsMode(const Call& call, cublasAtomicsMode_t mode) {
  require(isValid(mode), kInvalid);
  call.handle().theAtomicsMode = mode;
}

void setMathMode(const Call& call, cublasMath_t mode) {
  require(static_cast<unsigned>(mode) < 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION,
          kInvalid);
  call.handle().theMathMode = mode;
}

void setSmCountTarget(const Call& call, int count) {
  require(count >= 0, kInvalid);
  call.handle().theSmCountTarget = count;
}

}  // namespace lockstep::libs::blas
