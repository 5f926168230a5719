// lib64/clients/libcuda.so.1. Its calls go through the loader's table, as those of -lcuda do, and
// not straight to the CPU device: the profiler's timeline needs that, and LLVM's symbols stay out
// of the global scope, where they would meet those of a client's own LLVM.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <cstring>
#include <iterator>
#include <utility>

#include "runtime/driver/define_call.h"
#include "runtime/driver/driver.h"
#include "runtime/driver/revisions.h"
#include "support/terminal.h"

/// So that no loader takes this for NVIDIA's driver.
extern "C" [[gnu::visibility("default")]] const char lockstepCpuDevice = 1;

namespace lockstep::driver {
namespace {

/// cuda.core starts only if it finds these, which few programs then call.
constexpr const char* kRefusedCalls[] = {
    "cuGraphicsUnmapResources",  "cuGraphicsUnregisterResource",
    "cuGraphNodeSetParams",      "cuGreenCtxCreate",
    "cuGreenCtxDestroy",         "cuCtxFromGreenCtx",
    "cuDevResourceGenerateDesc", "cuGreenCtxStreamCreate"};

template <size_t index>
CUresult refuse() {
  reportFormatted(N_("the CPU device does not support %s"), kRefusedCalls[index]);
  return CUDA_ERROR_NOT_SUPPORTED;
}

template <size_t... indices>
void* findRefusal(const char* name, std::index_sequence<indices...>) {
  CUresult (*found)() = nullptr;
  ((found = std::strcmp(name, kRefusedCalls[indices]) == 0 ? refuse<indices> : found), ...);
  return reinterpret_cast<void*>(found);
}

CUresult findOwnCall(const char* name, void** address, int version, cuuint64_t flags,
                     CUdriverProcAddressQueryResult* status) {
  const CUresult result = findCall(&lockstepCpuDevice, name, address, version, flags, status);
  if (result != CUDA_SUCCESS || *address != nullptr) return result;
  *address = findRefusal(name, std::make_index_sequence<std::size(kRefusedCalls)>());
  if (*address != nullptr && status != nullptr) *status = CU_GET_PROC_ADDRESS_SUCCESS;
  return result;
}

template <auto entry, class... Arguments>
CUresult answer(Arguments... arguments) {
  if constexpr (std::is_same_v<decltype(entry), decltype(&Driver::cuGetProcAddress)>) {
    return findOwnCall(arguments...);
  } else {
    return (load().*entry)(arguments...);
  }
}

}  // namespace
}  // namespace lockstep::driver

#define LOCKSTEP_DRIVER_CALL(name, version, parameters) \
  LOCKSTEP_DEFINE_DRIVER_CALL(name, parameters,         \
                              lockstep::driver::answer<&lockstep::driver::Driver::name>)
#include <lockstep/driver/calls.def>
