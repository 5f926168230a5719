// Launches of a kernel's merged form, in which one block does the work of several.
#pragma once

#include <string_view>

#include "runtime/context.h"

namespace lockstep::runtime {

/// A line of abi/image.h. Without a merged form, `function` is null.
struct MergedForm {
  CUfunction function = nullptr;
  unsigned factor = 0, parameters = 0, dynamicCopies = 0, waves = 0;
};

/// `module` was loaded from `tunedCode`.
MergedForm findMergedForm(std::string_view tunedCode, CUmodule module, const char* kernelName);

struct Launch {
  CUfunction kernel;
  dim3 grid, block;
  unsigned sharedBytes;
  CUstream stream;
  void** arguments;
};

/// False if nothing was launched, because the kernel itself is the better choice or the launch is
/// one that must fail.
bool launchMerged(const MergedForm& merged, const Launch& launch);

}  // namespace lockstep::runtime
