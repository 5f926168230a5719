// This file is linked into users' programs, C programs among them, so it uses the C library alone.
#include <dlfcn.h>
#include <pthread.h>

#include <cstring>

#include "runtime/driver/driver.h"
#include "runtime/driver/nvidia.h"
#include "runtime/driver/results.h"
#include "runtime/driver/toolkits.h"
#include "support/environment_value.h"
#include "support/terminal.h"

namespace lockstep::driver {
namespace {

Driver theDriver;

/// The bare name finds the CPU device if the toolkit is on the library path, hence the folders.
constexpr const char* kNvidiaLibraries[] = {
    "libcuda.so.1",
    "/usr/lib/x86_64-linux-gnu/libcuda.so.1",
    "/usr/lib/aarch64-linux-gnu/libcuda.so.1",
    "/usr/lib64/libcuda.so.1",
    "/usr/lib/wsl/lib/libcuda.so.1",
    "/usr/local/nvidia/lib64/libcuda.so.1",
};

CUresult initialise(void* library) {
  const auto init = reinterpret_cast<decltype(Driver::cuInit)>(dlsym(library, "cuInit"));
  return init != nullptr ? init(0) : CUDA_ERROR_STUB_LIBRARY;
}

void* openGpu(bool required) {
  void* library = openNvidiaLibrary();
  const CUresult status = library != nullptr ? initialise(library) : CUDA_ERROR_NO_DEVICE;
  if (status == CUDA_SUCCESS) return library;
  if (!required) return nullptr;
  theDriver.status = status;
  if (library == nullptr) {
    reportFormatted(
        N_("LOCKSTEP_DEVICE is 'gpu', but there is no GPU: NVIDIA's driver "
           "(libcuda.so.1) is not installed"));
  } else {
    reportFormatted(N_("LOCKSTEP_DEVICE is 'gpu', but NVIDIA's driver finds no usable "
                       "GPU (error %d)"),
                    status);
  }
  return nullptr;
}

void* openCpu() {
  void* library = openCpuDevice();
  theDriver.status = library != nullptr ? initialise(library) : CUDA_ERROR_NO_DEVICE;
  return library;
}

void* openChosenLibrary() {
  const char* choice = environmentValue("LOCKSTEP_DEVICE");
  const bool gpuOnly = choice != nullptr && std::strcmp(choice, "gpu") == 0;
  if (environmentValue("LOCKSTEP_SIMULATE") != nullptr) {
    if (!gpuOnly) return openCpu();
    reportFormatted(N_("LOCKSTEP_DEVICE is 'gpu', but only the CPU device can simulate a GPU"));
    theDriver.status = CUDA_ERROR_NO_DEVICE;
    return nullptr;
  }
  if (choice == nullptr || gpuOnly) {
    void* library = openGpu(gpuOnly);
    if (library != nullptr || gpuOnly) return library;
  } else if (std::strcmp(choice, "cpu") != 0) {
    reportFormatted(N_("LOCKSTEP_DEVICE is '%s', but must be 'cpu' or 'gpu'"), choice);
    theDriver.status = CUDA_ERROR_NO_DEVICE;
    return nullptr;
  }
  return openCpu();
}

CUresult missingCall(const char* symbol) {
  if (theDriver.kind == Kind::None) return theDriver.status;
  reportFormatted(N_("the driver is too old to have %s"), symbol);
  return CUDA_ERROR_NOT_SUPPORTED;
}

template <class Function, class Fallback>
void bind(Function*& entry, void* library, const char* symbol, Fallback fallback) {
  entry = library != nullptr ? reinterpret_cast<Function*>(dlsym(library, symbol)) : nullptr;
  if (entry == nullptr) entry = fallback;
}

/// `lockstep profile` names a library that puts its own functions in the table.
void recordTimeline() {
  const char* path = environmentValue("LOCKSTEP_TIMELINE_LIBRARY");
  if (path == nullptr) return;
  void* library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  void* wrap = library != nullptr ? dlsym(library, "lockstepWrapDriver") : nullptr;
  if (wrap != nullptr)
    return reinterpret_cast<void (*)(Driver*, size_t)>(wrap)(&theDriver, sizeof theDriver);
  reportFormatted(N_("the timeline cannot be recorded (%s)"), dlerror());
}

void fillDriver() {
  void* library = openChosenLibrary();
  if (library != nullptr) {
    theDriver.kind = dlsym(library, kCpuDeviceSymbol) != nullptr ? Kind::Cpu : Kind::Gpu;
  }
#define LOCKSTEP_DRIVER_CALL(name, version, parameters) \
  bind(theDriver.name, library, #name #version,         \
       [](auto...) { return missingCall(#name #version); });
#include <lockstep/driver/calls.def>
#undef LOCKSTEP_DRIVER_CALL
  if (library != nullptr && theDriver.status == CUDA_SUCCESS) recordTimeline();

  // Programs print the failure with these two, so they must work without a library.
  if (library != nullptr) return;
  theDriver.cuGetErrorName = nameResult;
  theDriver.cuGetErrorString = describeResult;
}

}  // namespace

void* openNvidiaLibrary() {
  for (const char* path : kNvidiaLibraries) {
    void* library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (library != nullptr && dlsym(library, kCpuDeviceSymbol) == nullptr) return library;
  }
  return nullptr;
}

const Driver& load() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fillDriver);
  return theDriver;
}

}  // namespace lockstep::driver
