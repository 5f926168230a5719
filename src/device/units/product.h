// One warp's part of a wgmma: 16 rows of the left factor times the whole right one.
#pragma once

#include "abi/async.h"
#include "abi/frame.h"
#include "device/units/bulk_copy.h"

namespace lockstep::device {

/// A factor in shared memory, as its descriptor lays it out. It is made of tiles of 8 pieces. A
/// tile covers 8 lines, which are rows of the left factor or columns of the right, and one half of
/// k. Its pieces are the lines; or, if it is transposed, the steps of k.
class SharedFactor {
 public:
  static constexpr uint32_t kTileLines = 8;

  SharedFactor(uint64_t descriptor, bool isTransposed)
      : start_(bytesAt(descriptor, 0)),
        swizzle_(-(descriptor >> 62) & 3),
        turn_(descriptor >> 49 & 7) {
    const uint32_t leading = bytesAt(descriptor, 16), stride = bytesAt(descriptor, 32);
    const bool liesAcross = isTransposed && swizzle_ != 0;
    tilesInRow_ = liesAcross ? swizzle_ : 0;
    tileStep_ = liesAcross ? leading : stride;
    halfStep_ = swizzle_ == 0 ? leading : liesAcross ? stride : kPieceBytes;
  }

  uint32_t offsetOf(uint32_t tile, uint32_t half, uint32_t piece) const {
    const uint32_t tileStart =
        (tile >> tilesInRow_) * tileStep_ + (tile & ((1U << tilesInRow_) - 1)) * kPieceBytes;
    return swizzled(start_ + tileStart + half * halfStep_ + (piece * kPieceBytes << swizzle_),
                    swizzle_, turn_);
  }

 private:
  static uint32_t bytesAt(uint64_t descriptor, unsigned bit) {
    return (descriptor >> bit & 0x3fff) * kPieceBytes;
  }

  uint32_t start_, swizzle_, turn_;
  uint32_t tilesInRow_;  ///< Its logarithm.
  uint32_t tileStep_, halfStep_;
};

struct Product {
  Product(abi::ProductKind product, uint32_t thread, uint64_t leftDescriptor,
          uint64_t rightDescriptor)
      : kind(product),
        left(leftDescriptor, kind.isLeftTransposed),
        right(rightDescriptor, kind.isRightTransposed),
        firstLeftTile(thread % abi::kWarpgroupSize / abi::kWarpSize * 2) {}

  /// Calls `visit` with each factor in shared memory, and the first and last tile that are read.
  void forEachFactor(const auto& visit) const {
    if (!kind.isLeftInRegisters) visit(left, firstLeftTile, firstLeftTile + 1);
    visit(right, 0, kind.columns / SharedFactor::kTileLines - 1);
  }

  /// Adds to the sums, or replaces them.
  void perform(const std::byte* shared, abi::Fragments& registers, bool adds) const;

  abi::ProductKind kind;
  SharedFactor left, right;
  uint32_t firstLeftTile;
};

}  // namespace lockstep::device
