// Only NVIDIA's assembler knows how many registers a kernel gets. This estimates it from PTX.
#pragma once

#include "ptx/layout.h"
#include "ptx/module.h"

namespace lockstep::profile {

struct RegisterEstimate {
  uint32_t used = 0;
  uint32_t spilled = 0;
};

/// `threads` is the size of a block with which the kernel has been launched.
RegisterEstimate estimateRegisters(const ptx::Module& module, const ptx::KernelLayout& layout,
                                   uint32_t threads);

}  // namespace lockstep::profile
