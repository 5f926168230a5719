// The text of each CUresult, in the form of cuGetErrorName and cuGetErrorString.
#pragma once

#include <cuda.h>

namespace lockstep::driver {

struct ResultText {
  CUresult result;
  const char* name;
  const char* description;
};

inline constexpr ResultText kResultTexts[] = {
#define LOCKSTEP_DRIVER_RESULT(name, value, description) {name, #name, description},
#include <lockstep/driver/results.def>
#undef LOCKSTEP_DRIVER_RESULT
};

inline CUresult findResultText(CUresult result, const char* ResultText::* field,
                               const char** text) {
  if (text == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *text = nullptr;
  for (const ResultText& row : kResultTexts) {
    if (row.result == result) *text = row.*field;
  }
  return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

inline CUresult nameResult(CUresult result, const char** name) {
  return findResultText(result, &ResultText::name, name);
}

inline CUresult describeResult(CUresult result, const char** description) {
  return findResultText(result, &ResultText::description, description);
}

}  // namespace lockstep::driver
