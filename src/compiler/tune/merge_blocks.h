#pragma once

#include <optional>

#include "compiler/tune/ir.h"

namespace lockstep::tune {

/// See abi/image.h.
struct MergedKernel {
  Function* function;
  unsigned factor;
  unsigned dynamicCopies;
  unsigned waves;
};

/// Adds the merged form of a kernel to its module, if that is safe and likely to be faster.
std::optional<MergedKernel> mergeBlocks(Function& kernel);

}  // namespace lockstep::tune
