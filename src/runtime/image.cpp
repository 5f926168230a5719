#include "runtime/image.h"

#include <cstring>

#include "abi/image.h"
#include "runtime/capture.h"
#include "runtime/tuning/switch.h"
#include "support/terminal.h"

namespace lockstep::runtime {
namespace {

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

LoadedImage ImageLoader::loadText(const char* text) {
  const Driver& driver = initialisedDriver();
  // A kernel's first launch may come while a stream is captured.
  const RelaxedCapture relaxed;
  auto& [library, log, options, values] = libraries_[text];
  LoadedImage loaded{};
  if (library == nullptr) {
    values = {log.data(), toPointer(log.size() - 1)};
    loaded.result = driver.cuLibraryLoadData(&library, text, options.data(), values.data(),
                                             options.size(), nullptr, nullptr, 0);
  }
  if (loaded.result == CUDA_SUCCESS)
    loaded.result = driver.cuLibraryGetModule(&loaded.module, library);
  loaded.library = library;
  return loaded;
}

LoadedImage ImageLoader::load() {
  const char* portable = image_;
  const char* tuned = "";
  if (std::string_view format = image_; format.starts_with(abi::kImageMark)) {
    format.remove_prefix(abi::kImageMark.size());
    if (format.starts_with(abi::kListFormat)) {
      portable = chooseArchitecture(image_);
      tuned = after(portable);
    } else if (format.starts_with(abi::kTunedFormat)) {
      tuned = after(portable);
    } else if (!format.starts_with(abi::kPortableFormat)) {
      reportFormatted(N_("this device code was built by a newer Lockstep than the runtime"));
      return {CUDA_ERROR_INVALID_IMAGE};
    }
  }
  if (*tuned != '\0' && tunesCode()) {
    LoadedImage loaded = loadText(tuned);
    loaded.tunedCode = tuned;
    if (loaded.result == CUDA_SUCCESS) return loaded;
  }
  const LoadedImage loaded = loadText(portable);
  const auto &log = libraries_[portable].log, &tunedLog = libraries_[tuned].log;
  if (loaded.result != CUDA_SUCCESS && log[0] != '\0') {
    reportFormatted(N_("the device rejects the program's code: %s"), log.data());
  } else if (loaded.result == CUDA_SUCCESS && tunedLog[0] != '\0') {
    reportFormatted(N_("the device rejects the tuned code, and runs the portable code: %s"),
                    tunedLog.data());
  }
  return loaded;
}

}  // namespace lockstep::runtime
