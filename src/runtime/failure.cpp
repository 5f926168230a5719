#include "runtime/failure.h"

#include <new>
#include <utility>

namespace lockstep::runtime {
namespace {

thread_local cudaError_t lastError = cudaSuccess;

struct ErrorText {
  cudaError_t code;
  const char* name;
  const char* description;
};

const ErrorText& textOf(cudaError_t code) {
  static constexpr ErrorText kTexts[] = {
#define LOCKSTEP_ERROR(name, value, text) {name, #name, text},
#include <lockstep/runtime/errors.def>
#undef LOCKSTEP_ERROR
  };
  static constexpr ErrorText kUnknown = {cudaErrorUnknown, "unrecognized error code",
                                         "unrecognized error code"};
  for (const ErrorText& text : kTexts) {
    if (text.code == code) return text;
  }
  return kUnknown;
}

}  // namespace

cudaError_t record(cudaError_t outcome) {
  // "Not ready" answers a question; it is no error.
  if (outcome != cudaSuccess && outcome != cudaErrorNotReady) lastError = outcome;
  return outcome;
}

cudaError_t currentError() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure.code;
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  }
}

}  // namespace lockstep::runtime

using namespace lockstep::runtime;

cudaError_t cudaGetLastError() { return std::exchange(lastError, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return lastError; }
const char* cudaGetErrorName(cudaError_t error) { return textOf(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return textOf(error).description; }
