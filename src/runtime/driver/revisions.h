#pragma once

#include <cuda.h>

namespace lockstep::driver {

/// cuGetProcAddress for the shared library that holds `anchor`. That library must export the calls
/// of cuda.h, and gets those of revisions.def and the twins by linking this.
CUresult findCall(const void* anchor, const char* name, void** address, int version,
                  cuuint64_t flags, CUdriverProcAddressQueryResult* status);

}  // namespace lockstep::driver
