#include "runtime/image.h"

#include <array>
#include <cstring>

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

int architectureOfDevice() {
  const auto part = [](CUdevice_attribute attribute) {
    int value = 0;
    check(initialisedDriver().cuDeviceGetAttribute(&value, attribute, currentDevice()));
    return value;
  };
  return 10 * part(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         part(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

const char* after(const char* text) { return text + std::strlen(text) + 1; }

/// The newest portable PTX that the device can run. Else the oldest, for the driver to refuse.
const char* chooseArchitecture(const char* portable) {
  for (const char* older; *(older = after(after(portable))) != '\0'; portable = older) {
    if (abi::targetOf(portable).runsOn(architectureOfDevice())) break;
  }
  return portable;
}

}  // namespace

LoadedImage loadImage(const char* image) {
  const char* portable = image;
  const char* tuned = "";
  if (std::string_view format = image; format.starts_with(abi::kImageMark)) {
    format.remove_prefix(abi::kImageMark.size());
    if (format.starts_with(abi::kListFormat)) {
      portable = chooseArchitecture(image);
      tuned = after(portable);
    } else if (format.starts_with(abi::kTunedFormat)) {
      tuned = after(portable);
    } else if (!format.starts_with(abi::kPortableFormat)) {
      reportFormatted(N_("this device code was built by a newer Lockstep than the runtime"));
      return {CUDA_ERROR_INVALID_IMAGE};
    }
  }
  LoadedImage loaded{};
  Log tunedLog{}, log{};
  if (*tuned != '\0' && tunesCode() && loadText(loaded.module, tuned, tunedLog) == CUDA_SUCCESS) {
    return {CUDA_SUCCESS, loaded.module, tuned};
  }
  loaded.result = loadText(loaded.module, portable, log);
  if (loaded.result != CUDA_SUCCESS && log[0] != '\0') {
    reportFormatted(N_("the device rejects the program's code: %s"), log.data());
  } else if (loaded.result == CUDA_SUCCESS && tunedLog[0] != '\0') {
    reportFormatted(N_("the device rejects the tuned code, and runs the portable code: %s"),
                    tunedLog.data());
  }
  return loaded;
}

}  // namespace lockstep::runtime
