// Turns a crash in a kernel into a value, and explains one in host code that uses device memory.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <optional>

#include "support/platform/pages.h"

namespace lockstep::device {

struct Trap {
  CUresult result = CUDA_ERROR_ILLEGAL_ADDRESS;
  /// Completes "the kernel ...", with {0} for the address. Null if the user has been told.
  const char* what = nullptr;
  uint64_t pc = 0;
  std::optional<uint64_t> hostAddress;  ///< That the processor refused.
  std::optional<uint64_t> address;      ///< That the kernel named.
  std::optional<uint32_t> thread;
  bool isDeadlock = false;  ///< Then {0} is the cause.
};

/// Faults that are neither in a kernel nor in `deviceRange` go to the handlers from before.
void installTrapHandlers(Range deviceRange);

/// Runs kernel code, in the default floating-point environment. A trap skips the destructors of
/// `body`, which therefore must not own anything. Calls may nest.
std::optional<Trap> runGuarded(void (*body)(const void*), const void* argument);

template <class Body>
std::optional<Trap> runGuarded(const Body& body) {
  return runGuarded([](const void* erased) { (*static_cast<const Body*>(erased))(); }, &body);
}

/// Leaves the innermost runGuarded.
[[noreturn]] void raiseTrap(const Trap& trap);

}  // namespace lockstep::device
