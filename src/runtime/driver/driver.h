// The driver API as a table of functions, filled from NVIDIA's driver or from the CPU device.
#pragma once

#include <cuda.h>

namespace lockstep::driver {

/// Only the CPU device exports this symbol, which tells it from NVIDIA's library of the same name.
constexpr const char* kCpuDeviceSymbol = "lockstepCpuDevice";

enum class Kind { None, Gpu, Cpu };

/// Every entry may be called. One that the library lacks says so and gives
/// CUDA_ERROR_NOT_SUPPORTED; without a library they all give `status`.
struct Driver {
  Kind kind;
  CUresult status;  ///< The outcome of loading and of cuInit.

#define LOCKSTEP_DRIVER_CALL(name, version, parameters) CUresult(*name) parameters;
#include <lockstep/driver/calls.def>
#undef LOCKSTEP_DRIVER_CALL
};

/// The process's driver, initialised on first use: NVIDIA's if it has a device, else the CPU
/// device, unless LOCKSTEP_DEVICE chooses. A failure is explained once on standard error.
const Driver& load();

}  // namespace lockstep::driver
