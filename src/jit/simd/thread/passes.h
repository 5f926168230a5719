// Passes over thread IR, in the order in which they run.
#pragma once

#include "jit/simd/compilation.h"
#include "jit/simd/ir.h"

namespace lockstep::simd {

/// Turns each routine into a region of its own, and its calls into Marker::Routine.
void detachRoutines(Module& module, Compilation& compilation);

/// Inlines all calls but recursive and indirect ones, and those that would make the kernel huge.
void inlineCalls(Function& kernel);

/// Turns the remaining calls into jumps, with a stack in local memory, and gives every local
/// variable its offset. Returns the bytes of local memory that a thread needs.
uint32_t flattenCalls(Function& kernel, Compilation& compilation);

/// Makes the block's shape a constant, and tells LLVM the range of each index.
void specialise(Function& kernel, abi::Dim3 block);

/// Undoes LLVM's merging of two bounds checks into one, which costs the operands their shapes.
void separateComparisons(Function& kernel);

/// Canonical form: two-way branches and one `ret`; no pointers but the cast in front of each
/// access; no aggregates; simplified loops, which values leave through phis.
void canonicalise(Function& function);

/// Marks the accesses whose alignment cannot be proved; see needsAlignmentCheck().
void proveAlignment(Function& kernel, Compilation& compilation);
bool needsAlignmentCheck(const Instruction& access);

/// Marks the shared accesses that may pass the end of shared memory, and the global ones that may
/// be given a pointer to shared or local memory; see needsSpaceCheck().
void proveSpaces(Function& kernel, uint32_t dynamicSharedBytes);
bool needsSpaceCheck(const Instruction& access);

/// For CPUs that reorder loads: keeps them behind an atomic or volatile read of global memory.
void orderLoadsAfterSignals(Function& kernel);

/// Moves local memory into the block's frame.
void placeLocals(Function& kernel, uint32_t localBytes, Compilation& compilation);

/// Rewrites barriers that count votes as plain barriers around a counter.
void expandBarrierVotes(Function& kernel, Compilation& compilation);

/// In loops that hold a barrier, rewrites each thread's own counter or pointer as its first value
/// plus a counter that the block shares. Such a sum needs no storage and keeps its shape.
void splitInductions(Function& kernel);

}  // namespace lockstep::simd
