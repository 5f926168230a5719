// Functions of the CPU device that compiled kernels call, once for each lane that is on.
#pragma once

#include <cstdint>

namespace lockstep::abi {

/// Why a kernel stops its whole launch.
enum class Fault : uint32_t {
  Trap,
  Misaligned,
  StackOverflow,
  BadFunctionPointer,
};

// X(result, name, parameter...). The device defines each as
//   result name(const BlockContext*, parameter...)
// under the symbol kServicePrefix + name. Addresses are generic. Only integer and floating-point
// types may appear. `fault` and `assertFail` do not return; `thread` is the linear thread index.
#define LOCKSTEP_SERVICES(X)                                                      \
  X(void, fault, uint32_t /*Fault*/, uint32_t /*thread*/, uint64_t /*address*/)   \
  X(void, assertFail, uint64_t /*message*/, uint64_t /*file*/, uint32_t /*line*/, \
    uint64_t /*function*/, uint32_t /*thread*/)                                   \
  X(int32_t, print, uint64_t /*format*/, uint64_t /*arguments*/)                  \
  X(uint64_t, allocate, uint64_t /*bytes*/)                                       \
  X(void, release, uint64_t /*address*/)                                          \
  X(uint64_t, nanoseconds)                                                        \
  X(uint64_t, cycles)

constexpr const char* kServicePrefix = "lockstep_service_";

}  // namespace lockstep::abi
