// lib64/clients/libcuda.so.1. Its calls go through the loader's table, as those of -lcuda do, and
// not straight to the CPU device: the profiler's timeline needs that, and LLVM's symbols stay out
// of the global scope, where they would meet those of a client's own LLVM.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <type_traits>

#include "driver/define_call.h"
#include "driver/driver.h"
#include "driver/revisions.h"

/// So that no loader takes this for NVIDIA's driver.
extern "C" [[gnu::visibility("default")]] const char lockstepCpuDevice = 1;

namespace lockstep::driver {
namespace {

CUresult findOwnCall(const char* name, void** address, int version, cuuint64_t /*flags*/,
                     CUdriverProcAddressQueryResult* status) {
  return findCall(&lockstepCpuDevice, name, address, version, status);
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
