#pragma once

#include <algorithm>
#include <bitset>

#include "abi/kernel.h"

namespace lockstep::simd {

constexpr unsigned kMaxLanes = 64;

/// A set of lanes that is known at compile time.
using LaneSet = std::bitset<kMaxLanes>;

/// How a block's threads map to lanes. The block is covered by chunks: tiles of `width` threads in
/// x by rows() in y, both powers of two. Chunks at the edges may hang over.
struct LaneLayout {
  abi::Dim3 block;
  unsigned lanes;
  unsigned width;
  bool transposed = false;  ///< Neighbouring lanes differ in y, and `width` counts in y.

  unsigned rows() const { return lanes / width; }
  /// The axis along a row.
  unsigned across() const { return transposed ? 1 : 0; }

  /// How far a chunk reaches along an axis.
  unsigned step(unsigned axis) const { return axis == 2 ? 1 : axis == across() ? width : rows(); }
  /// A lane's distance from the chunk's first thread along an axis.
  unsigned coordinate(unsigned lane, unsigned axis) const {
    return axis == 2 ? 0 : axis == across() ? lane % width : lane / width;
  }
  unsigned chunks(unsigned axis) const { return (block[axis] + step(axis) - 1) / step(axis); }
  unsigned chunks() const { return chunks(0) * chunks(1) * chunks(2); }

  /// Beyond this many scalars for one value, a vector is cheaper.
  unsigned maxGroups() const { return std::clamp(lanes / 4, 1U, 8U); }

  /// One warp to a chunk, for a block that has been numbered in one dimension.
  static LaneLayout warps(uint32_t threads) { return {{threads}, abi::kWarpSize, abi::kWarpSize}; }
};

}  // namespace lockstep::simd
