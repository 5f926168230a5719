// Checks the program's description of a copy or fill, and finds the bytes that it means.
#pragma once

#include "device/base/handle_table.h"
#include "device/memory/refusals.h"
#include "device/units/texture.h"
#include "device/units/transfer.h"

namespace lockstep::device {

struct CopyPlan {
  Transfer transfer;
  bool fromPageable = false, toPageable = false;
  bool touchesHost = false;  ///< Pageable, pinned or managed memory, which the host reads directly.
  bool touchesIdleGraphMemory = false;
};

struct CopyPlanner {
  Memory& memory;
  Refusals& refusals;
  const HandleTable<Array, CUarray>& arrays;

  /// Both throw Failure.
  CopyPlan plan(const CUDA_MEMCPY3D& copy) const;
  CopyPlan plan(const CUDA_MEMSET_NODE_PARAMS& fill) const;
};

/// For a range that starts in `first`. Neighbouring mappings of virtual memory count as one.
bool allowsAccess(Memory& memory, const Allocation& first, Range range, bool isWritten);

}  // namespace lockstep::device
