// Both schedules cut a kernel into regions: pieces that a thread runs without waiting for another.
//
//     a = x[i];                     region 0:  a = x[i]; s[t] = a; frame.a[t] = a; next = 1
//     s[t] = a;
//     __syncthreads();      ==>
//     y[i] = a + s[0];              region 1:  y[i] = frame.a[t] + s[0]; next = exit
//
// Each region becomes a function in thread IR, and passes values on through memory. The schedules
// differ in where they cut, and in who picks the next region.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "abi/frame.h"
#include "jit/simd/compilation.h"
#include "jit/simd/ir.h"

namespace lockstep::simd {

/// The first block of each region, the kernel's entry first, with what a thread waits for there.
using Heads = MapVector<BasicBlock*, abi::Wait>;

struct Cuts {
  Heads heads;
  /// All threads that have not exited are always in the same region, as the vector schedule needs.
  bool inStep = false;
  /// With `inStep`: some threads may exit while others go on to a barrier.
  bool exitsEarly = false;
};

/// What a thread waits for at a marker that the general schedule leaves to its scheduler.
std::optional<abi::Wait> waitAt(const Instruction& instruction);

Cuts cutAtBarriers(Function& kernel);
Cuts cutAtEveryWait(Function& kernel);

struct Region {
  Function* function;
  abi::Wait wait;
  SmallVector<uint32_t, 2> successors;
};

struct Regions {
  SmallVector<Region> list;
  /// With Cuts::inStep, the size of the kScalars space. Its first word is the next region.
  uint32_t scalarBytes = 0;
  /// With Cuts::exitsEarly, where the frame holds a word for each thread that is zero once it
  /// ended.
  std::optional<uint32_t> aliveFlags;
};

/// The kernel itself is of no use afterwards.
Regions extractRegions(Function& kernel, const Cuts& cuts, Compilation& compilation);

}  // namespace lockstep::simd
