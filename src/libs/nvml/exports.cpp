// The symbols of liblockstep-nvml.so, which answer from the driver's attributes.
#include <nvml.h>

#include <atomic>
#include <cstring>

#include "libs/common/device.h"
#include "libs/define_call.h"

namespace lockstep::libs::nvml {
namespace {

std::atomic<int> users = 0;

const driver::Driver& started() {
  require(users > 0, NVML_ERROR_UNINITIALIZED);
  return driver::load();
}

void expect(CUresult result) { require(result == CUDA_SUCCESS, NVML_ERROR_INVALID_ARGUMENT); }

constexpr auto at = pointee<NVML_ERROR_INVALID_ARGUMENT>;

// A handle is one more than the device's number, so that none is null.
nvmlDevice_t handleOf(CUdevice device) {
  return reinterpret_cast<nvmlDevice_t>(intptr_t{device} + 1);
}
CUdevice deviceOf(nvmlDevice_t handle) { return reinterpret_cast<intptr_t>(handle) - 1; }

void start() {
  require(driver::load().status == CUDA_SUCCESS, NVML_ERROR_DRIVER_NOT_LOADED);
  ++users;
}

void stop() {
  started();
  --users;
}

void countDevices(unsigned* count) {
  expect(started().cuDeviceGetCount(reinterpret_cast<int*>(count)));
}

void findByIndex(unsigned index, nvmlDevice_t* handle) {
  CUdevice device = 0;
  expect(started().cuDeviceGet(&device, index));
  at(handle) = handleOf(device);
}

void findByBus(const char* busId, nvmlDevice_t* handle) {
  CUdevice device = 0;
  require(started().cuDeviceGetByPCIBusId(&device, &at(busId)) == CUDA_SUCCESS,
          NVML_ERROR_NOT_FOUND);
  at(handle) = handleOf(device);
}

void getName(nvmlDevice_t handle, char* name, unsigned capacity) {
  char whole[NVML_DEVICE_NAME_V2_BUFFER_SIZE];
  expect(started().cuDeviceGetName(whole, sizeof whole, deviceOf(handle)));
  const size_t bytes = std::strlen(whole) + 1;
  require(bytes <= capacity, NVML_ERROR_INSUFFICIENT_SIZE);
  std::memcpy(&at(name), whole, bytes);
}

void getClock(nvmlDevice_t handle, nvmlClockType_t clock, unsigned* megahertz) {
  require(static_cast<unsigned>(clock) <= NVML_CLOCK_MEM, NVML_ERROR_NOT_SUPPORTED);
  const auto rate = clock == NVML_CLOCK_MEM ? CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE
                                            : CU_DEVICE_ATTRIBUTE_CLOCK_RATE;
  int kilohertz = 0;
  expect(started().cuDeviceGetAttribute(&kilohertz, rate, deviceOf(handle)));
  at(megahertz) = kilohertz / 1000;
}

void onlyOnGpus(auto...) { refuse(NVML_ERROR_NOT_SUPPORTED); }

const char* describe(nvmlReturn_t status) {
  switch (status) {
    case NVML_SUCCESS: return "Success";
    case NVML_ERROR_UNINITIALIZED: return "Uninitialized";
    case NVML_ERROR_INVALID_ARGUMENT: return "Invalid Argument";
    case NVML_ERROR_NOT_SUPPORTED: return "Not Supported";
    case NVML_ERROR_NOT_FOUND: return "Not Found";
    case NVML_ERROR_INSUFFICIENT_SIZE: return "Insufficient Size";
    case NVML_ERROR_DRIVER_NOT_LOADED: return "Driver Not Loaded";
    default: return "Unknown Error";
  }
}

}  // namespace
}  // namespace lockstep::libs::nvml

using namespace lockstep::libs::nvml;

#define LOCKSTEP_NVML_CALL(name, parameters, function) \
  LOCKSTEP_DEFINE_LIBRARY_CALL(                        \
      name, lockstep::libs::statusOf(NVML_ERROR_UNKNOWN, [&] { function(arguments...); }))
#define LOCKSTEP_NVML_QUERY(Result, name, parameters, function) \
  LOCKSTEP_DEFINE_LIBRARY_CALL(name, function(arguments...))
#include <lockstep/libs/nvml.def>
