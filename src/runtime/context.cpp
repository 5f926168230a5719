#include "runtime/context.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "runtime/registry.h"
#include "runtime/tuning/switch.h"

namespace lockstep::runtime {
namespace {

/// The devices' primary contexts. The runtime holds each that it has used, whoever made it. A reset
/// keeps a context's handle, which threads may still have current, but it must be retained again.
class Primaries {
 public:
  CUcontext retain(int device) {
    const std::scoped_lock lock(mutex_);
    const Driver& driver = initialisedDriver();
    Primary& primary = primaries_[device];
    ContextId id = 0;
    if (primary.handle == nullptr || driver.cuCtxGetId(primary.handle, &id) != CUDA_SUCCESS ||
        id != primary.id) {
      if (primary.handle != nullptr) registry().forget(primary.id);
      check(driver.cuDevicePrimaryCtxRetain(&primary.handle, device));
      check(driver.cuCtxGetId(primary.handle, &primary.id));
      primary.isNew = true;
    }
    return primary.handle;
  }

  /// True once for each context.
  bool takeIfNew(int device) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(primaries_[device].isNew, false);
  }

  std::optional<int> deviceOf(CUcontext context) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(primaries_, context, &Primary::handle);
    if (found == primaries_.end()) return std::nullopt;
    return found - primaries_.begin();
  }

 private:
  struct Primary {
    CUcontext handle = nullptr;
    ContextId id = 0;
    bool isNew = false;
  };

  std::mutex mutex_;
  std::vector<Primary> primaries_ = std::vector<Primary>(deviceCount());
};

/// Never destroyed, because destructors of globals call the runtime.
Primaries& primaries() {
  static auto* const instance = new Primaries;
  return *instance;
}

thread_local std::optional<ContextId> adoptedContext;
thread_local int preferredDevice = 0;

CUcontext contextIfAny() {
  CUcontext context = nullptr;
  check(initialisedDriver().cuCtxGetCurrent(&context));
  return context;
}

/// Of a context that the program or a library has made current.
bool isPrimary(CUcontext context, int device) {
  const Driver& driver = initialisedDriver();
  unsigned flags = 0;
  int isActive = 0;
  ContextId id = 0;
  check(driver.cuDevicePrimaryCtxGetState(device, &flags, &isActive));
  if (isActive == 0 && driver.cuCtxGetId(context, &id) == CUDA_SUCCESS) return false;
  CUcontext primary = nullptr;
  check(driver.cuDevicePrimaryCtxRetain(&primary, device));
  check(driver.cuDevicePrimaryCtxRelease(device));
  return primary == context;
}

/// The thread has no context, one that was reset, or one that the runtime has not seen it use.
ContextId adoptContext() {
  const CUcontext context = contextIfAny();
  const int device = currentDevice();
  if (context == nullptr || primaries().deviceOf(context) || isPrimary(context, device)) {
    selectDevice(device);
  }
  ContextId id = 0;
  check(initialisedDriver().cuCtxGetId(nullptr, &id));
  adoptedContext = id;
  return id;
}

}  // namespace

const Driver& initialisedDriver() {
  const Driver& driver = driver::load();
  check(driver.status);
  return driver;
}

const Driver& driverInContext() {
  currentContextId();
  return driver::load();
}

CUcontext currentContext() {
  currentContextId();
  return contextIfAny();
}

ContextId currentContextId() {
  ContextId id = 0;
  const bool isLive = initialisedDriver().cuCtxGetId(nullptr, &id) == CUDA_SUCCESS;
  return isLive && id == adoptedContext ? id : adoptContext();
}

int currentDevice() {
  const CUcontext context = contextIfAny();
  if (context == nullptr) return preferredDevice;
  if (const auto device = primaries().deviceOf(context)) return *device;
  CUdevice device = 0;
  check(initialisedDriver().cuCtxGetDevice(&device));
  return device;
}

int deviceCount() {
  int count = 0;
  check(initialisedDriver().cuDeviceGetCount(&count));
  return count;
}

int validDevice(int device) {
  CUdevice handle = 0;
  check(initialisedDriver().cuDeviceGet(&handle, device));
  return device;
}

CUcontext primaryContext(int device) { return primaries().retain(validDevice(device)); }

void selectDevice(int device) {
  check(initialisedDriver().cuCtxSetCurrent(primaryContext(device)));
  preferredDevice = device;
  // The driver compiles what it loads, and programs time their first launch.
  if (tunesCalls() && primaries().takeIfNew(device)) registry().loadEarly(currentContextId());
}

void preferDevices(const int* devices, int count) {
  require(count >= 0 && count <= deviceCount() && (count == 0 || devices != nullptr));
  std::ranges::for_each(std::span(devices, count), validDevice);
  preferredDevice = count > 0 ? devices[0] : 0;
}

void resetDevice() {
  if (contextIfAny() != nullptr)
    check(initialisedDriver().cuDevicePrimaryCtxReset(currentDevice()));
}

void findDriverCall(const char* name, void** function, int version, cuuint64_t flags,
                    CUdriverProcAddressQueryResult* result, CUstream defaultStream) {
  if (flags == 0 && defaultStream != nullptr) flags = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  check(driverInContext().cuGetProcAddress(name, function, version, flags, result));
}

}  // namespace lockstep::runtime
