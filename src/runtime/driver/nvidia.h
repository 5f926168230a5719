#pragma once

namespace lockstep::driver {

/// NVIDIA's libcuda.so.1, not yet initialised. Null if there is none. It is never the CPU device.
void* openNvidiaLibrary();

}  // namespace lockstep::driver
