#include "libs/common/device.h"

#include <dlfcn.h>

#include "support/environment_value.h"

namespace lockstep::libs {
namespace {

/// Zero for an address that the device does not know.
unsigned attributeOf(const void* pointer, CUpointer_attribute attribute) {
  unsigned value = 0;
  void* place = &value;
  // Unlike the singular call, this does not fail for a host variable, which would take
  // microseconds.
  driver::load().cuPointerGetAttributes(1, &attribute, &place,
                                        reinterpret_cast<CUdeviceptr>(pointer));
  return value;
}

thread_local std::string lastExplanation;

}  // namespace

void refuse(int status, const std::string& explanation) {
  report(lastExplanation = explanation);
  refuse(status);
}

const char* lastReason() { return lastExplanation.c_str(); }

const driver::Driver& driverInContext() {
  const driver::Driver& driver = driver::load();
  CUcontext context = nullptr;
  unsigned flags = 0;
  CUdevice device = 0;
  const CUresult state = driver.cuCtxGetFlags(&flags);
  if (state != CUDA_ERROR_INVALID_CONTEXT && state != CUDA_ERROR_CONTEXT_IS_DESTROYED)
    return driver;
  // After a reset, the thread still has the primary context of the device that it chose.
  driver.cuCtxGetDevice(&device);
  if (driver.cuDevicePrimaryCtxRetain(&context, device) == CUDA_SUCCESS)
    driver.cuCtxSetCurrent(context);
  return driver;
}

bool isDeviceUsable() {
  size_t limit = 0;
  return driverInContext().cuCtxGetLimit(&limit, CU_LIMIT_STACK_SIZE) == CUDA_SUCCESS;
}

void* findInDevice(const char* symbol) {
  Dl_info file;
  dladdr(reinterpret_cast<void*>(driver::load().cuInit), &file);
  return dlsym(dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD), symbol);
}

CUresult issue(CUstream stream, const abi::LibraryCall& call) {
  static auto* const entry =
      reinterpret_cast<abi::IssueLibraryCall*>(findInDevice(abi::kIssueLibraryCallSymbol));
  // `lockstep profile` names a library, which the driver's loader has opened.
  static auto* const record = [] {
    const char* path = environmentValue("LOCKSTEP_TIMELINE_LIBRARY");
    void* library = path != nullptr ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    using Record = CUresult(CUstream, const abi::LibraryCall&, abi::IssueLibraryCall*);
    return reinterpret_cast<Record*>(
        library != nullptr ? dlsym(library, "lockstepRecordLibraryCall") : nullptr);
  }();
  driverInContext();
  return record != nullptr ? record(stream, call, entry) : entry(stream, call);
}

bool isOnDevice(const void* pointer) {
  return attributeOf(pointer, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) != 0;
}

bool isOnlyOnDevice(const void* pointer) {
  return attributeOf(pointer, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == CU_MEMORYTYPE_DEVICE &&
         attributeOf(pointer, CU_POINTER_ATTRIBUTE_IS_MANAGED) == 0;
}

int Version::part(libraryPropertyType property, int otherwise) const {
  require(static_cast<unsigned>(property) <= PATCH_LEVEL, otherwise);
  return property == MAJOR_VERSION ? major : property == MINOR_VERSION ? minor : patch;
}

}  // namespace lockstep::libs
