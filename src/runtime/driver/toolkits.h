// Where a program looks for the toolkit that holds the CPU device.
#pragma once

namespace lockstep::driver {

struct ToolkitLibrary {
  void* handle = nullptr;
  char problem[1024] = "";  ///< With the first file of that name that is there, but does not load.
};

/// Opens that file in lib64 of the first toolkit that has it.
ToolkitLibrary openInToolkit(const char* name);

/// Opens lib64/libcuda.so.1 of the first toolkit that has it. Explains a failure, and gives null.
void* openCpuDevice();

}  // namespace lockstep::driver
