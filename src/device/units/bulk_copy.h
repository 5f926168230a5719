// One bulk copy between shared memory and its other end, as rows of bytes.
#pragma once

#include <array>

#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>
#include "abi/async.h"
#include "abi/kernel.h"

namespace lockstep::device {

/// Bulk copies and wgmma move shared memory in pieces of this size.
constexpr uint32_t kPieceBytes = 16;

/// Where a piece really is, in rows of 16 << `swizzle` bytes. `turn` shifts the pattern.
constexpr uint32_t swizzled(uint32_t offset, uint32_t swizzle, uint32_t turn = 0) {
  return offset ^ (((offset >> 7) - turn) & ((1U << swizzle) - 1)) * kPieceBytes;
}

/// Where the host finds a generic address.
inline std::byte* storageAt(const abi::BlockContext& block, uint64_t address) {
  const bool registered = address - block.registeredBegin < block.registeredBytes;
  return reinterpret_cast<std::byte*>(registered ? address : address + block.storageOffset);
}

struct BulkCopy {
  /// Of its `bytes`, only those from `begin` to `end` lie within the tensor.
  struct Row {
    uint32_t offset;   ///< In shared memory, before the swizzle.
    uint64_t address;  ///< Of its first byte at the other end.
    uint32_t bytes, begin, end;

    /// Of the piece that starts at this byte.
    uint32_t bytesInside(uint32_t piece) const {
      return piece < begin || piece >= end ? 0 : std::min(end - piece, kPieceBytes);
    }
  };

  abi::CopyKind kind;
  uint32_t thread, rank;     ///< That began it.
  uint32_t blocks;           ///< A bit for each rank whose shared memory it fills or reads.
  uint32_t offset, barrier;  ///< Within the shared memory of each of them.
  /// A copy without a tensor has a map of one row.
  abi::TensorMap map;
  std::array<int32_t, abi::kMaxTensorRank> coordinates = {};
  std::array<uint16_t, abi::kMaxImageRank> imageOffsets = {};
  uint64_t pc = 0;
  uint32_t laterGroups = 0;  ///< Of a store: those committed since it began, its own included.

  struct Mistake {
    const char* what = nullptr;  ///< Marked with N_.
    bool isMisaligned = false;
  };
  /// Why a GPU would refuse it, if it would.
  Mistake findMistake() const;

  /// Those that its barrier counts.
  uint64_t bytes() const { return rows() * rowBytes(); }
  /// Of shared memory, from `offset` on.
  uint64_t extent() const { return rows() * pitch(); }
  void forEachRow(llvm::function_ref<void(const Row&)> visit) const;

  /// Makes the copy to or from one block's `shared` memory. `block` is any of the launch.
  void perform(const abi::BlockContext& block, std::byte* shared) const;

 private:
  uint64_t rows() const;
  uint64_t rowBytes() const { return uint64_t{map.box[0]} * map.elementBytes(); }
  uint64_t pitch() const { return map.swizzle != 0 ? kPieceBytes << map.swizzle : rowBytes(); }
};

}  // namespace lockstep::device
