#include "runtime/image.h"

#include <array>

#include "abi/image.h"
#include "runtime/capture.h"
#include "runtime/tuning/switch.h"
#include "support/terminal.h"

namespace lockstep::runtime {
namespace {

using Log = std::array<char, 4096>;

CUresult loadText(CUmodule& module, const char* text, Log& log) {
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log.data(), toPointer(log.size() - 1)};
  // A kernel's first launch may come while a stream is captured.
  const RelaxedCapture relaxed;
  return initialisedDriver().cuModuleLoadDataEx(&module, text, 2, options, values);
}

}  // namespace

LoadedImage loadImage(const char* image) {
  const std::string_view portable = image;
  const char* tuned = nullptr;
  if (portable.starts_with(abi::kImageMark)) {
    const std::string_view format = portable.substr(abi::kImageMark.size());
    if (format.starts_with(abi::kTunedFormat)) {
      tuned = image + portable.size() + 1;
    } else if (!format.starts_with(abi::kPortableFormat)) {
      reportFormatted(N_("this device code was built by a newer Lockstep than the runtime"));
      return {CUDA_ERROR_INVALID_IMAGE};
    }
  }
  LoadedImage loaded{};
  Log tunedLog{}, log{};
  if (tuned != nullptr && tunesCode() && loadText(loaded.module, tuned, tunedLog) == CUDA_SUCCESS) {
    return {CUDA_SUCCESS, loaded.module, tuned};
  }
  loaded.result = loadText(loaded.module, image, log);
  if (loaded.result != CUDA_SUCCESS && log[0] != '\0') {
    reportFormatted(N_("the device rejects the program's code: %s"), log.data());
  } else if (loaded.result == CUDA_SUCCESS && tunedLog[0] != '\0') {
    reportFormatted(N_("the device rejects the tuned code, and runs the portable code: %s"),
                    tunedLog.data());
  }
  return loaded;
}

}  // namespace lockstep::runtime
