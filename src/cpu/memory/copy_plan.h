// Checks the program's description of a copy or fill, and finds the bytes that it means.
#pragma once

#include "cpu/memory/transfer.h"

namespace lockstep::cpu {

class Memory;
struct Allocation;
struct System;

struct CopyPlan {
  Transfer transfer;
  bool fromPageable = false, toPageable = false;
  bool touchesHost = false;  ///< Pageable, pinned or managed memory, which the host reads directly.
  bool touchesIdleGraphMemory = false;
};

/// Both throw Failure.
CopyPlan planCopy(System& system, const CUDA_MEMCPY3D& copy);
CopyPlan planFill(System& system, const CUDA_MEMSET_NODE_PARAMS& fill);

/// For a range that starts in `first`. Neighbouring mappings of virtual memory count as one.
bool allowsAccess(Memory& memory, const Allocation& first, Range range, bool isWritten);

}  // namespace lockstep::cpu
