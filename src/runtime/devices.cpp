#include "runtime/devices.h"

#include <dlfcn.h>

#include <bit>
#include <cstring>
#include <map>
#include <mutex>
#include <tuple>
#include "abi/image.h"
#include "runtime/registry.h"

namespace lockstep::runtime {
namespace {

/// The CPU device then claims enough multiprocessors for them.
void announceClusters() {
  if (!registry().hasHopperCode || initialisedDriver().kind != driver::Kind::Cpu) return;
  void* cpu = dlopen("liblockstep-device.so", RTLD_LAZY | RTLD_NOLOAD);
  if (void* expect = dlsym(cpu, abi::kExpectClustersSymbol)) reinterpret_cast<void (*)()>(expect)();
}

/// An older driver does not know the newer attributes, and lacks what they describe.
int attributeOrZero(int device, cudaDeviceAttr attribute) {
  int value = 0;
  initialisedDriver().cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(attribute),
                                           device);
  return value;
}

cudaDeviceProp askProperties(int device) {
  const Driver& driver = initialisedDriver();
  cudaDeviceProp properties{};
  check(driver.cuDeviceGetName(properties.name, sizeof properties.name, device));
  check(driver.cuDeviceGetUuid(&properties.uuid, device));
  check(driver.cuDeviceTotalMem(&properties.totalGlobalMem, device));
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#define LOCKSTEP_PROPERTY(field, attribute) \
  properties.field = attributeOrZero(device, cudaDevAttr##attribute);
#include "runtime/device_properties.def"
#undef LOCKSTEP_PROPERTY
#pragma GCC diagnostic pop
  return properties;
}

/// How many of the wishes in `wanted` the device meets. A field left at zero is no wish.
int wishesMet(int device, const cudaDeviceProp& wanted) {
  cudaDeviceProp has;
  getProperties(&has, device);
  return int{std::strncmp(has.name, wanted.name, sizeof has.name) == 0} +
         int{std::tie(has.major, has.minor) >= std::tie(wanted.major, wanted.minor)} +
         int{has.totalGlobalMem >= wanted.totalGlobalMem};
}

}  // namespace

void getDriverVersion(int* version) {
  *required(version) = 0;  // The answer when there is no driver, which is no error.
  driver::load().cuDriverGetVersion(version);
}

void getRuntimeVersion(int* version) { *required(version) = CUDART_VERSION; }

void countDevices(int* count) {
  *required(count) = 0;
  *count = deviceCount();
}

void getDevice(int* device) { *required(device) = currentDevice(); }

void getStreamDevice(CUstream stream, int* device) {
  const Driver& driver = driverInContext();
  CUcontext owner = nullptr;
  // Older drivers lack cuStreamGetDevice. A capture refuses this call as it would that one.
  unsigned flags = 0;
  check(driver.cuStreamGetFlags(stream, &flags));
  check(driver.cuStreamGetCtx(stream, &owner));
  check(driver.cuCtxPushCurrent(owner));
  const CUresult result = driver.cuCtxGetDevice(device);
  check(driver.cuCtxPopCurrent(&owner));
  check(result);
}

void chooseDevice(int* device, const cudaDeviceProp* wanted) {
  require(device != nullptr && wanted != nullptr);
  int best = 0;
  for (int other = 1; other < deviceCount(); ++other) {
    if (wishesMet(other, *wanted) > wishesMet(best, *wanted)) best = other;
  }
  *device = validDevice(best);
}

int attributeOf(int device, cudaDeviceAttr attribute) {
  if (attribute == cudaDevAttrMultiProcessorCount) announceClusters();
  int value = 0;
  check(initialisedDriver().cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(attribute),
                                                 device));
  return value;
}

void getAttribute(int* value, cudaDeviceAttr attribute, int device) {
  *required(value) = attributeOf(device, attribute);
}

void getProperties(cudaDeviceProp* properties, int device) {
  initialisedDriver();
  require(properties != nullptr);
  validDevice(device);
  announceClusters();
  // Programs ask inside their loops, and a GPU takes a millisecond to tell its clock rates.
  static std::mutex mutex;
  static auto& known = *new std::map<int, cudaDeviceProp>;
  const std::scoped_lock lock(mutex);
  if (!known.contains(device)) known.emplace(device, askProperties(device));
  *properties = known.at(device);
}

void setDeviceFlags(int device, unsigned flags) {
  require((flags & ~cudaDeviceMask) == 0 && std::popcount(flags & cudaDeviceScheduleMask) <= 1);
  // Host memory can always be mapped, and the driver refuses to be asked for it.
  check(initialisedDriver().cuDevicePrimaryCtxSetFlags(device, flags & ~cudaDeviceMapHost));
}

void getDeviceFlags(unsigned* flags) {
  int active = 0;
  check(initialisedDriver().cuDevicePrimaryCtxGetState(currentDevice(), required(flags), &active));
  *flags |= cudaDeviceMapHost;
}

void initDevice(int device, unsigned deviceFlags, unsigned flags) {
  require((flags & ~cudaInitDeviceFlagsAreValid) == 0);
  if (flags != 0) setDeviceFlags(validDevice(device), deviceFlags);
  primaryContext(device);
}

}  // namespace lockstep::runtime
