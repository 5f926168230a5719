// Which device and which driver context a thread's runtime calls go to.
//
// The runtime works in the thread's current context, so that it mixes with driver calls. A thread
// that has none gets the primary context of its device, which is created on first use.
#pragma once

#include <cstdint>
#include <utility>

#include "runtime/driver/driver.h"
#include "runtime/failure.h"

namespace lockstep::runtime {

using driver::Driver;

/// The driver, for calls that need no context. Fails if there is no device.
const Driver& initialisedDriver();

/// The driver, after making sure that the thread has a context.
const Driver& driverInContext();

CUcontext currentContext();

/// Tells contexts apart, even when one has the handle of another that was destroyed or reset.
using ContextId = unsigned long long;
ContextId currentContextId();

int currentDevice();
int deviceCount();

/// Passes on a device's number, or fails with cudaErrorInvalidDevice.
int validDevice(int device);

CUcontext primaryContext(int device);
void selectDevice(int device);

/// Chooses the device that the thread takes if it has no context yet.
void preferDevices(const int* devices, int count);

/// Destroys the current device's primary context and all that is in it.
void resetDevice();

/// cuGetProcAddress. Unless `flags` choose, the call has the default stream of its caller.
void findDriverCall(const char* name, void** function, int version, cuuint64_t flags,
                    CUdriverProcAddressQueryResult* result, CUstream defaultStream);

inline CUdeviceptr toAddress(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }
inline void* toPointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

}  // namespace lockstep::runtime
