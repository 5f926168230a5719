// What the device reads from a compiled kernel besides its code.
#pragma once

#include "jit/simd/schedule/schedules.h"

namespace lockstep::simd {

/// Defines abi::kKernelSymbol. There is either `runBlock` or `regions`.
void defineKernel(Module& module, Function* runBlock, ArrayRef<WarpRegion> regions,
                  const Compilation& compilation);

/// Gives every function a line table of its own, from the locations that its code has collected.
void attachLineTables(Module& module);

}  // namespace lockstep::simd
