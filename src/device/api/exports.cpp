// The symbols of libcuda.so.1. Each takes the lock, runs its namesake in Api, and turns what that
// throws into a result.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <pthread.h>

#include "abi/checked_build.h"
#include "device/api/api.h"
#include "device/base/observer.h"
#include "runtime/driver/define_call.h"
#include "runtime/driver/results.h"
#include "runtime/driver/revisions.h"
#include "support/language.h"

extern "C" [[gnu::visibility("default")]] const char lockstepCpuDevice = 1;

namespace lockstep::device {
namespace {

thread_local CallingThread callingThread;

/// The child of a fork has a copy of the device, but none of its threads. A GPU is lost there too.
bool isForkedChild = false;

/// Never destroyed, because workers may still be inside a kernel while the process ends.
System* theSystem() {
  static System* const system = []() -> System* {
    try {
      auto* made = new System;
      pthread_atfork(nullptr, nullptr, [] { isForkedChild = true; });
      std::atexit([] {
        if (!isForkedChild) theSystem()->shutDown();
      });
      return made;
    } catch (const std::exception& error) {
      report(error.what());
      return nullptr;
    }
  }();
  return system;
}

void explainFork() {
  static std::atomic_flag explained;
  if (explained.test_and_set()) return;
  report(
      tr("this process was forked after its parent had used CUDA, so it cannot use CUDA, as on a "
         "GPU: fork before the first CUDA call, or start a new program"));
}

CUresult resultOfException() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure.result;
  } catch (const std::bad_alloc&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    report(error.what());
    // Work that we have failed to do must not pass for done, if the program ignores this result.
    if (callingThread.context != nullptr) callingThread.context->fault = CUDA_ERROR_UNKNOWN;
    return CUDA_ERROR_UNKNOWN;
  }
}

/// The runtime asks this before every other call, so the usual answer takes no lock.
bool tellOwnContextId(CUcontext context, unsigned long long* id) {
  if (context != nullptr || id == nullptr || callingThread.context == nullptr) return false;
  *id = callingThread.context->id;
  return *id != 0;
}

template <auto call>
using Named = std::integral_constant<decltype(call), call>;

template <auto call, auto... others>
constexpr bool kIsOneOf = (std::is_same_v<Named<call>, Named<others>> || ...);

using Purpose = Observer::Purpose;

constexpr Purpose purposeOf(std::string_view call) {
  if (call.starts_with("cuLaunch")) return Purpose::Launch;
  return call.starts_with("cuMem") || call.starts_with("cuGraphLaunch") ||
                 call.starts_with("cuEventElapsed")
             ? Purpose::Work
             : Purpose::Other;
}

struct ObservedCall {
  explicit ObservedCall(Purpose purpose) { observer().callBegins(purpose); }
  ObservedCall(const ObservedCall&) = delete;
  ~ObservedCall() { observer().callEnds(); }
};

template <auto call, Purpose purpose = Purpose::Other, class... Arguments>
CUresult enter(Arguments... arguments) {
  // These touch nothing that is shared.
  constexpr bool kAlwaysWorks =
      kIsOneOf<call, &Api::cuCtxGetCurrent, &Api::cuGetErrorName, &Api::cuGetErrorString>;
  System* system = theSystem();
  if (system == nullptr) {
    if constexpr (kIsOneOf<call, &Api::cuGetErrorName>) return driver::nameResult(arguments...);
    if constexpr (kIsOneOf<call, &Api::cuGetErrorString>)
      return driver::describeResult(arguments...);
    return CUDA_ERROR_NOT_INITIALIZED;
  }
  if constexpr (kIsOneOf<call, &Api::cuCtxGetId>) {
    if (tellOwnContextId(arguments...)) return CUDA_SUCCESS;
  }
  std::optional<ObservedCall> observed;
  std::unique_lock lock(system->scheduler.mutex(), std::defer_lock);
  if (!kAlwaysWorks) {
    if (isForkedChild) [[unlikely]] {
      // A child that only exits makes these calls too.
      if (!kIsOneOf<call, &Api::cuModuleUnload, &Api::cuStreamDestroy>) explainFork();
      return CUDA_ERROR_NOT_INITIALIZED;
    }
    if (system->scheduler.isStopped()) return CUDA_ERROR_DEINITIALIZED;
    if (toolModule() != nullptr) observed.emplace(purpose);
    lock.lock();
  }
  try {
    (Api(*system, callingThread).*call)(arguments...);
    return CUDA_SUCCESS;
  } catch (...) {
    return resultOfException();
  }
}

}  // namespace

void Api::cuGetProcAddress(const char* name, void** address, int version, cuuint64_t flags,
                           CUdriverProcAddressQueryResult* status) {
  const CUresult result =
      driver::findCall(&lockstepCpuDevice, name, address, version, flags, status);
  require(result == CUDA_SUCCESS, result);
}

extern "C" [[gnu::visibility("default")]] const abi::HostChecks* lockstepHostChecks() {
  void* find = observer().findSymbol(abi::kHostChecksSymbol);
  return find != nullptr ? reinterpret_cast<decltype(&lockstepHostChecks)>(find)() : nullptr;
}

extern "C" [[gnu::visibility("default")]] CUresult lockstepIssueLibraryCall(
    CUstream stream, const abi::LibraryCall& call) {
  return enter<&Api::issueLibraryCall, Purpose::Work>(stream, &call);
}

extern "C" [[gnu::visibility("default")]] CUresult lockstepAwaitTurn(CUstream stream,
                                                                     uint64_t* offset) {
  return enter<&Api::awaitTurn>(stream, offset);
}

extern "C" [[gnu::visibility("default")]] void lockstepExpectClusters() {
  enter<&Api::expectClusters>();
}

extern "C" [[gnu::visibility("default")]] void* lockstepFindInTool(const char* name) {
  return observer().findSymbol(name);
}

}  // namespace lockstep::device

#define LOCKSTEP_DRIVER_CALL(name, version, parameters) \
  LOCKSTEP_DEFINE_DRIVER_CALL(                          \
      name, parameters,                                 \
      (lockstep::device::enter<&lockstep::device::Api::name, lockstep::device::purposeOf(#name)>))
#include <lockstep/driver/calls.def>
