// How a driver call fails: it throws, and the exported function returns the result.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <string>

#include "support/error.h"

namespace lockstep::device {

struct Failure {
  CUresult result;
};

[[noreturn]] inline void fail(CUresult result) { throw Failure{result}; }

/// For a failure whose code alone would leave the user guessing.
[[noreturn]] inline void fail(CUresult result, const std::string& explanation) {
  report(explanation);
  fail(result);
}

inline void require(bool condition, CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) fail(otherwise);
}

/// What a pointer argument points to. It must not be null.
template <class T>
T& at(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// Sets a result that the caller need not ask for.
template <class T, class Value>
void setIfWanted(T* pointer, const Value& value) {
  if (pointer != nullptr) *pointer = value;
}

/// A size from the user's numbers, which must not wrap around.
inline uint64_t multiplyAdd(uint64_t a, uint64_t b, uint64_t c = 0) {
  uint64_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result));
  return result;
}

}  // namespace lockstep::device
