// The CPU device as its libraries see it, and how their calls fail.
#pragma once

#include <library_types.h>

#include <new>
#include <string>

#include "abi/library_call.h"
#include "runtime/driver/driver.h"
#include "support/error.h"

namespace lockstep::libs {

/// A call fails by throwing its status, and the exported function returns that.
struct Refusal {
  int status;
};

[[noreturn]] inline void refuse(int status) { throw Refusal{status}; }

/// For a status that alone would leave the user guessing.
[[noreturn]] void refuse(int status, const std::string& explanation);
/// The last explanation that this thread has given.
const char* lastReason();

inline void require(bool condition, int otherwise) {
  if (!condition) refuse(otherwise);
}

/// What an argument points to. A null one is refused with this status.
template <int kStatus>
constexpr auto pointee = []<class T>(T* pointer) -> T& {
  require(pointer != nullptr, kStatus);
  return *pointer;
};

template <class Status, class Body>
Status statusOf(Status outOfMemory, const Body& body) {
  try {
    body();
    return Status();
  } catch (const Refusal& refusal) {
    return static_cast<Status>(refusal.status);
  } catch (const std::bad_alloc&) {
    return outOfMemory;
  }
}

/// The driver, with a context for this thread: like the runtime, a library takes the primary one of
/// the first device if there is none.
const driver::Driver& driverInContext();

/// False if there is no context, or if a kernel has failed in it.
bool isDeviceUsable();

/// A function that the CPU device has beyond the driver's.
void* findInDevice(const char* symbol);

CUresult issue(CUstream stream, const abi::LibraryCall& call);

/// Whether the device can reach this address, and whether it alone can.
bool isOnDevice(const void* pointer);
bool isOnlyOnDevice(const void* pointer);

struct Version {
  int major, minor, patch;

  /// Refuses an unknown property with that status.
  int part(libraryPropertyType property, int otherwise) const;
};

}  // namespace lockstep::libs
