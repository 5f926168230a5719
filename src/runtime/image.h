// Hands the device code of an object or executable to the driver, in any released format.
#pragma once

#include <array>
#include <map>
#include <string_view>

#include "runtime/context.h"

namespace lockstep::runtime {

struct LoadedImage {
  CUresult result;
  CUlibrary library;
  CUmodule module;
  std::string_view tunedCode;  ///< Empty if the module is the portable code.
};

/// The code goes to the driver as a library, so that all devices share its managed variables.
class ImageLoader {
 public:
  explicit ImageLoader(const char* image) : image_(image) {}

  /// Into the current context. Explains a failure on standard error.
  LoadedImage load();

 private:
  /// The driver may compile a library long after it took it, and writes to the log then.
  struct Library {
    CUlibrary handle = nullptr;
    std::array<char, 4096> log{};
    std::array<CUjit_option, 2> options{CU_JIT_ERROR_LOG_BUFFER,
                                        CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void*, 2> values{};
  };

  LoadedImage loadText(const char* text);

  const char* image_;
  std::map<const char*, Library> libraries_;  ///< By their PTX.
};

}  // namespace lockstep::runtime
