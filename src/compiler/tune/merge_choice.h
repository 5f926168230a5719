// Whether to merge a kernel's blocks, and how many.
#pragma once

#include <optional>

#include "compiler/tune/block_variance.h"

namespace lockstep::tune {

/// False for a kernel that is unfit at first sight.
bool mayMerge(Function& kernel);

/// See abi/image.h.
struct MergeChoice {
  unsigned factor, waves;
};

/// For a kernel whose varying branches have been outlined.
std::optional<MergeChoice> chooseMerging(Function& kernel, const BlockRoots& roots,
                                         const BlockVariance& variance);

}  // namespace lockstep::tune
