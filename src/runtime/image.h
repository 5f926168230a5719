// Hands the device code of an object or executable to the driver, in any released format.
#pragma once

#include <string_view>

#include "runtime/context.h"

namespace lockstep::runtime {

struct LoadedImage {
  CUresult result;
  CUmodule module;
  std::string_view tunedCode;  ///< Empty if the module is the portable code.
};

/// Into the current context. Explains a failure on standard error.
LoadedImage loadImage(const char* image);

}  // namespace lockstep::runtime
