// The functions that host code calls when it is built with --check.
#include "abi/checked_build.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "driver/driver.h"

using lockstep::abi::HostAccess;
using lockstep::abi::HostChecks;

namespace {

const HostChecks* checks = nullptr;

bool tell(const void* pointer, uint64_t bytes, HostAccess how) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  return checks != nullptr && address - checks->watchedBegin < checks->watchedBytes &&
         checks->accessed(address, bytes, how);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

/// Runs before all constructors, so the device outlives the destructors that free its memory.
void __lockstepCheckStart() {
  setenv("LOCKSTEP_DEVICE", "cpu", true);
  setenv("LOCKSTEP_OBSERVER", "check", true);
  Dl_info device;
  const lockstep::driver::Driver& driver = lockstep::driver::load();
  if (driver.status != CUDA_SUCCESS) std::exit(EXIT_FAILURE);
  dladdr(reinterpret_cast<void*>(driver.cuInit), &device);
  void* library = dlopen(device.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (void* find = dlsym(library, lockstep::abi::kHostChecksSymbol)) {
    checks = reinterpret_cast<const HostChecks* (*)()>(find)();
  }
}

void __lockstepCheckAccess(const void* pointer, uint64_t bytes, HostAccess how) {
  tell(pointer, bytes, how);
}

/// Returns what the program may really free.
void* __lockstepCheckFree(void* pointer) {
  return tell(pointer, 0, HostAccess::Free) ? nullptr : pointer;
}

void __lockstepCheckResult(const char* call, cudaError_t result, int isRead) {
  if (checks == nullptr || result == cudaSuccess) return;
  // A function of the program's own may have a name like the runtime's.
  if (std::strcmp(call, "cudaGetLastError") != 0 && cudaPeekAtLastError() != result) return;
  checks->failed(call, result, cudaGetErrorName(result), isRead != 0);
}

}  // extern "C"
#pragma GCC visibility pop
