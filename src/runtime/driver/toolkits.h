// Where a program looks for the toolkit that holds the CPU device.
#pragma once

namespace lockstep::driver {

/// Opens lib64/libcuda.so.1 of the first toolkit that has it. Explains a failure, and gives null.
void* openCpuDevice();

}  // namespace lockstep::driver
