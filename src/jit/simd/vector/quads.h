// Bundles of four 32-bit fields, such as float4. Each lane's quad is one 16-byte access, and a
// transposition of 4x4 elements, which CPUs do quickly, turns four lanes' quads into four fields.
#pragma once

#include "jit/simd/vector/chunk.h"

namespace lockstep::simd {

bool consistsOfQuads(const Chunk& chunk, const Bundle& bundle);

/// For all lanes. `leaders` are host pointers for the bundle's first access. A load returns a
/// vector for each access.
SmallVector<Value*> emitQuads(Chunk& chunk, const Bundle& bundle, const Shape& shape,
                              ArrayRef<Value*> leaders);

}  // namespace lockstep::simd
