#include "runtime/context.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "runtime/registry.h"
#include "runtime/tuning/switch.h"

namespace lockstep::runtime {
namespace {

/// The devices' primary contexts. A reset keeps a context's handle, which other threads may still
/// have current, but it must be retained again before it is used.
class Primaries {
 public:
  CUcontext retain(int device) {
    const std::scoped_lock lock(mutex_);
    Primary& primary = primaries_[device];
    if (!primary.retained) {
      check(initialisedDriver().cuDevicePrimaryCtxRetain(&primary.handle, device));
      primary.retained = primary.isNew = true;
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

  /// Returns the handle of the context that is gone, if there was one.
  CUcontext reset(int device) {
    const std::scoped_lock lock(mutex_);
    check(initialisedDriver().cuDevicePrimaryCtxReset(device));
    primaries_[device].retained = false;
    return primaries_[device].handle;
  }

 private:
  struct Primary {
    CUcontext handle = nullptr;
    bool retained = false;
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

std::atomic<uint64_t> resets = 0;
thread_local uint64_t resetsSeen = 0;
thread_local uint64_t selections = 0;
thread_local CUcontext selectedContext = nullptr;
thread_local int preferredDevice = 0;

CUcontext contextIfAny() {
  CUcontext context = nullptr;
  check(initialisedDriver().cuCtxGetCurrent(&context));
  return context;
}

}  // namespace

const Driver& initialisedDriver() {
  const Driver& driver = driver::load();
  check(driver.status);
  return driver;
}

const Driver& driverInContext() {
  currentContext();
  return driver::load();
}

CUcontext currentContext() {
  const CUcontext context = contextIfAny();
  const uint64_t count = resets;
  if (context != nullptr && resetsSeen == count) return context;

  const auto device = context != nullptr ? primaries().deviceOf(context) : preferredDevice;
  if (device) selectDevice(*device);
  resetsSeen = count;
  return contextIfAny();
}

ContextId currentContextId() {
  ContextId id = {currentContext(), 0};
  // A primary context needs no number: resetDevice makes the registry forget it.
  if (id.first != selectedContext && !primaries().deviceOf(id.first)) {
    check(initialisedDriver().cuCtxGetId(id.first, &id.second));
  }
  return id;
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
  const int count = deviceCount();
  require(device >= 0 && device < count, cudaErrorInvalidDevice);
  return device;
}

CUcontext primaryContext(int device) { return primaries().retain(validDevice(device)); }

void selectDevice(int device) {
  selectedContext = primaryContext(device);
  check(initialisedDriver().cuCtxSetCurrent(selectedContext));
  preferredDevice = device;
  ++selections;
  // The driver compiles what it loads, and programs time their first launch.
  if (tunesCalls() && primaries().takeIfNew(device)) registry().loadEarly({selectedContext, 0});
}

void preferDevices(const int* devices, int count) {
  require(count >= 0 && count <= deviceCount() && (count == 0 || devices != nullptr));
  std::ranges::for_each(std::span(devices, count), validDevice);
  preferredDevice = count > 0 ? devices[0] : 0;
}

void resetDevice() {
  registry().forget({primaries().reset(currentDevice()), 0});
  ++resets;
}

uint64_t contextChanges() { return resets + selections; }

}  // namespace lockstep::runtime
