#include "runtime/driver/revisions.h"

#include <dlfcn.h>

#include <climits>
#include <cstdio>
#include <cstring>
#include <initializer_list>

#include "runtime/driver/define_call.h"
#include "runtime/driver/own_stream.h"

namespace lockstep::driver {
namespace {

struct Revision {
  const char* name;
  const char* symbol;  ///< Null if we lack it.
  int since, until;
};

/// The first row that fits counts.
constexpr Revision kRevisions[] = {
#define LOCKSTEP_REVISION(name, suffix, since, until, ...) {#name, #name #suffix, since, until},
#define LOCKSTEP_LOST_REVISION(name, until) {#name, nullptr, 0, until},
#include "runtime/driver/revisions.def"
#define LOCKSTEP_DRIVER_CALL(name, suffix, parameters) {#name, #name #suffix, 0, INT_MAX},
#include <lockstep/driver/calls.def>
#undef LOCKSTEP_DRIVER_CALL
};

const char* symbolFor(const char* name, int version) {
  for (const Revision& row : kRevisions) {
    if (std::strcmp(row.name, name) == 0 && row.since <= version && version < row.until)
      return row.symbol;
  }
  return nullptr;
}

/// A null context means the thread's own.
template <class Call>
CUresult within(CUcontext context, Call call) {
  if (context == nullptr) return call();
  if (const CUresult result = cuCtxPushCurrent(context); result != CUDA_SUCCESS) return result;
  const CUresult result = call();
  cuCtxPopCurrent(nullptr);
  return result;
}

CUmemLocation locationOf(CUdevice device) {
  if (device == CU_DEVICE_CPU) return {CU_MEM_LOCATION_TYPE_HOST, 0};
  return {CU_MEM_LOCATION_TYPE_DEVICE, device};
}

void clear(void** handle) {
  if (handle != nullptr) *handle = nullptr;
}

/// This library's own exports.
struct Exports {
  static constexpr auto cuPointerGetAttributes = ::cuPointerGetAttributes;
  static constexpr auto cuStreamIsCapturing = ::cuStreamIsCapturing;
  static constexpr auto cuStreamSynchronize = ::cuStreamSynchronize;
  static constexpr auto cuThreadExchangeStreamCaptureMode = ::cuThreadExchangeStreamCaptureMode;
};

template <class Argument>
Argument withOwnStream(Argument argument) {
  return argument;
}

CUstream withOwnStream(CUstream stream) {
  return stream != nullptr ? stream : CU_STREAM_PER_THREAD;
}

auto withOwnStream(const CUlaunchConfig* given) {
  struct Copy {
    CUlaunchConfig launch;
    bool exists;
    operator const CUlaunchConfig*() const { return exists ? &launch : nullptr; }
  } copy = {given != nullptr ? *given : CUlaunchConfig{}, given != nullptr};
  copy.launch.hStream = withOwnStream(copy.launch.hStream);
  return copy;
}

template <auto call, class... Arguments>
CUresult streamTwin(Arguments... arguments) {
  return call(withOwnStream(arguments)...);
}

template <auto async, class... Arguments>
CUresult blockingTwin(Arguments... arguments) {
  return transferInOwnStream(Exports(), async, arguments...);
}

}  // namespace

#define LOCKSTEP_TWIN(symbol, parameters, address)                      \
  extern "C" [[gnu::visibility("default")]] CUresult symbol parameters; \
  LOCKSTEP_DEFINE_DRIVER_CALL(symbol, parameters, address)
#define LOCKSTEP_STREAM_CALL(name, suffix, parameters) \
  LOCKSTEP_TWIN(name##suffix##_ptsz, parameters, streamTwin<name>)
#define LOCKSTEP_BLOCKING_CALL(name, async, suffix, parameters) \
  LOCKSTEP_TWIN(name##suffix##_ptds, parameters, blockingTwin<async>)
#define LOCKSTEP_DRIVER_CALL(...)
#include <lockstep/driver/calls.def>
#undef LOCKSTEP_DRIVER_CALL

#define LOCKSTEP_REVISION(name, suffix, since, until, parameters, call)                          \
  [[gnu::visibility("default")]] CUresult name##_since##since parameters __asm__(#name #suffix); \
  CUresult name##_since##since parameters { return call; }                                       \
  LOCKSTEP_TWIN(name##suffix##_ptsz, parameters, streamTwin<name##_since##since>)
#define LOCKSTEP_LOST_REVISION(...)
#include "runtime/driver/revisions.def"

CUresult findCall(const void* anchor, const char* name, void** address, int version,
                  cuuint64_t flags, CUdriverProcAddressQueryResult* status) {
  if (name == nullptr || address == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *address = nullptr;
  if (version > CUDA_VERSION || flags > CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
    return CUDA_ERROR_INVALID_VALUE;
  Dl_info library;
  if (const char* symbol = symbolFor(name, version); symbol && dladdr(anchor, &library) != 0) {
    void* self = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    for (const char* twin : {"_ptsz", "_ptds", ""}) {
      if (*twin != '\0' && flags != CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) continue;
      char full[128];
      std::snprintf(full, sizeof full, "%s%s", symbol, twin);
      if (*address == nullptr) *address = dlsym(self, full);
    }
  }
  if (status != nullptr) {
    *status =
        *address != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  }
  return CUDA_SUCCESS;
}

}  // namespace lockstep::driver
