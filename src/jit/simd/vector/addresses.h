// From the addresses of thread IR to host pointers.
#pragma once

#include "jit/simd/vector/chunk.h"

namespace lockstep::simd {

/// The address of a group's leader, for an address that is not varying.
Value* leaderAddress(Chunk& chunk, Value* address, unsigned leader, Mask mask);

/// The host pointer for a scalar or a vector of addresses.
Value* hostPointer(Chunk& chunk, const Access& access, Value* address);

/// Where lanes that are off may read and write instead, up to kHarmlessReach bytes either way.
Value* harmlessPointer(Chunk& chunk);
constexpr int64_t kHarmlessReach = abi::kSharedPadding / 2;

/// Each lane's host pointer as `base + indices[lane] * scale`. The indices are 32 bits wide if the
/// address allows it, which halves the cost of a gather.
struct Scattered {
  Value* base;
  Value* indices;
  unsigned scale;

  Value* pointer(IRBuilderBase& builder, Value* index) const;
};

Scattered scatter(Chunk& chunk, const Access& access);

/// Tells LLVM which memory `emitted` can touch, and returns it.
Instruction* describeAccess(Instruction* emitted, const Access& access);

}  // namespace lockstep::simd
