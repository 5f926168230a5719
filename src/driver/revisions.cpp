#include "driver/revisions.h"

#include <dlfcn.h>

#include <climits>
#include <cstring>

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
#include "driver/revisions.def"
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

}  // namespace

#define LOCKSTEP_REVISION(name, suffix, since, until, parameters, call)                          \
  [[gnu::visibility("default")]] CUresult name##_since##since parameters __asm__(#name #suffix); \
  CUresult name##_since##since parameters { return call; }
#define LOCKSTEP_LOST_REVISION(...)
#include "driver/revisions.def"

CUresult findCall(const void* anchor, const char* name, void** address, int version,
                  CUdriverProcAddressQueryResult* status) {
  if (name == nullptr || address == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *address = nullptr;
  if (version > CUDA_VERSION) return CUDA_ERROR_INVALID_VALUE;
  Dl_info library;
  if (const char* symbol = symbolFor(name, version); symbol && dladdr(anchor, &library) != 0)
    *address = dlsym(dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD), symbol);
  if (status != nullptr) {
    *status =
        *address != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  }
  return CUDA_SUCCESS;
}

}  // namespace lockstep::driver
