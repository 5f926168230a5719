#include <cstdio>
#include <cstring>

#include "device/api/api.h"
#include "device/api/attributes.h"
#include "runtime/driver/results.h"
#include "support/language.h"
#include "support/platform/machine.h"
#include "support/text.h"

namespace lockstep::device {
namespace {

std::string deviceName() {
  if (simulatedGpu() != nullptr) return std::string(gpu().title) + " (simulated by Lockstep)";
  const std::string model = processorName();
  return model.empty() ? "Lockstep CPU" : "Lockstep CPU (" + model + ")";
}

void requireSuccess(CUresult result) { require(result == CUDA_SUCCESS, result); }

}  // namespace

void Api::cuInit(unsigned flags) {
  require(flags == 0);
  if (system_.devices.empty()) fail(CUDA_ERROR_NO_DEVICE);
}

void Api::cuDriverGetVersion(int* version) { at(version) = CUDA_VERSION; }

void Api::cuGetErrorName(CUresult result, const char** name) {
  requireSuccess(driver::nameResult(result, name));
}

void Api::cuGetErrorString(CUresult result, const char** description) {
  requireSuccess(driver::describeResult(result, description));
}

void Api::cuGetExportTable(const void**, const CUuuid*) {
  // Such code often ignores that its launch failed, and its results would pass for real ones.
  if (Context* context = thread_.context; context != nullptr && context->active) {
    context->stickyError = context->fault = CUDA_ERROR_NOT_SUPPORTED;
  }
  fail(CUDA_ERROR_NOT_SUPPORTED,
       tr("code that contains NVIDIA's own CUDA runtime cannot use the CPU device, because that "
          "runtime needs undocumented parts of NVIDIA's driver. Build it with Lockstep; for a "
          "Python package, docs/python.md lists the versions that work"));
}

// As on a GPU, these do nothing unless a profiler is attached.
void Api::cuProfilerStart() { bound(); }
void Api::cuProfilerStop() { bound(); }

void Api::cuDeviceGet(CUdevice* device, int ordinal) { at(device) = deviceAt(ordinal).ordinal; }

void Api::cuDeviceGetCount(int* count) { at(count) = system_.devices.size(); }

void Api::cuDeviceGetName(char* name, int capacity, CUdevice device) {
  deviceAt(device);
  require(name != nullptr && capacity > 0);
  static const std::string text = deviceName();
  std::snprintf(name, capacity, "%s", text.c_str());
}

void Api::cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  at(uuid) = {"Lockstep CPU"};
  uuid->bytes[sizeof uuid->bytes - 1] = static_cast<char>(deviceAt(device).physicalIndex);
}

void Api::cuDeviceGetPCIBusId(char* text, int capacity, CUdevice device) {
  require(text != nullptr && capacity > 0);
  std::snprintf(text, capacity, "0000:%02X:00.0", deviceAt(device).physicalIndex);
}

void Api::cuDeviceGetByPCIBusId(CUdevice* device, const char* text) {
  const Strings fields = split(&at(text), ':');
  require(fields.size() == 2 || fields.size() == 3);
  const long bus = std::strtol(fields[fields.size() - 2].c_str(), nullptr, 16);
  const auto found = std::ranges::find(system_.devices, bus, &Device::physicalIndex);
  require(found != system_.devices.end(), CUDA_ERROR_INVALID_DEVICE);
  at(device) = found->ordinal;
}

void Api::cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  at(bytes) = deviceAt(device).totalBytes;
}

void Api::cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const int bus = deviceAt(device).physicalIndex;
  require(attribute > 0 && attribute < CU_DEVICE_ATTRIBUTE_MAX);
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: at(value) = system_.processorCount(); break;
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: at(value) = bus; break;
    default: at(value) = attributeOf(gpu(), attribute);
  }
}

void Api::cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

void Api::cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  at(can) = &deviceAt(device) != &deviceAt(peer);
}

void Api::cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute attribute, CUdevice device,
                                  CUdevice peer) {
  require(&deviceAt(device) != &deviceAt(peer), CUDA_ERROR_INVALID_DEVICE);
  require(attribute >= CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK &&
          attribute <= CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED);
  at(value) = attribute != CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK;
}

}  // namespace lockstep::device
