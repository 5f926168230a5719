#include "device/units/bulk_copy.h"

#include <algorithm>
#include <cstring>

#include <span>
#include "device/units/reduction.h"
#include "support/catalogue.h"

namespace lockstep::device {
namespace {

using Element = abi::TensorMap::Element;
using Position = std::array<int64_t, abi::kMaxTensorRank>;

constexpr uint32_t kMostBox = 256, kMostPixels = 1024, kTileAlignment = 128;

bool isValid(const abi::TensorMap& map, abi::CopyKind kind) {
  if (map.lastAxis + 1 != kind.rank || map.isIm2col != kind.isIm2col || map.swizzle > 3 ||
      map.element > Element::FlushedTF32 || map.address == 0 || map.box[0] - 1 >= kMostBox)
    return false;
  for (unsigned axis = 1; axis < kind.rank; ++axis) {
    if (map.steps[axis] == 0 || map.strides[axis - 1] % kPieceBytes != 0 ||
        (!map.isIm2col && map.box[axis] - 1 >= kMostBox))
      return false;
  }
  return map.box[1] <= kMostPixels &&
         (map.swizzle == 0 || map.box[0] * map.elementBytes() <= kPieceBytes << map.swizzle);
}

void fill(std::byte* to, uint32_t bytes, bool withNan) {
  // Every type gets the same 16 bits again and again.
  std::fill_n(reinterpret_cast<uint16_t*>(to), bytes / 2, withNan ? 0x7ff7 : 0);
}

void copyWholeRow(std::byte* shared, uint32_t offset, uint32_t swizzle, std::byte* other,
                  uint32_t bytes, bool isStore) {
  // The next copy is mostly of the tile beside this one.
  __builtin_prefetch(other + bytes, 0, 2);
  for (uint32_t done = 0; done < bytes; done += kPieceBytes) {
    std::byte* piece = shared + swizzled(offset + done, swizzle);
    std::memcpy(isStore ? other + done : piece, isStore ? piece : other + done, kPieceBytes);
  }
}

void roundToTf32(std::byte* piece, uint32_t bytes) {
  constexpr uint32_t kDropped = 13, kInfinity = 0x7f800000;
  for (uint32_t& word : std::span(reinterpret_cast<uint32_t*>(piece), bytes / 4)) {
    const bool isNan = (word & INT32_MAX) > kInfinity;
    const uint32_t rounded = word + (1U << (kDropped - 1)) - 1 + (word >> kDropped & 1);
    word = (isNan ? INT32_MAX : rounded) >> kDropped << kDropped;
  }
}

}  // namespace

BulkCopy::Mistake BulkCopy::findMistake() const {
  if (kind.rank != 0) {
    if (!isValid(map, kind))
      return {
          N_("gave a bulk copy a tensor map that was not encoded, or was encoded for another rank "
             "or mode")};
    if (map.interleave != 0)
      return {N_("used an interleaved tensor map, which the CPU device does not support")};
    if (offset % kTileAlignment != 0)
      return {N_("gave a bulk copy a tile of shared memory that is not aligned to 128 bytes"),
              true};
    if (coordinates[0] * int64_t{map.elementBytes()} % kPieceBytes != 0)
      return {N_("gave a bulk copy a first coordinate that is no multiple of 16 bytes")};
    if (kind.isStore && !kind.isIm2col && std::ranges::min(coordinates) < 0)
      return {N_("gave a bulk store a negative coordinate")};
  }
  if ((offset | map.address | rowBytes()) % kPieceBytes != 0)
    return {N_("gave a bulk copy an address or a size that is no multiple of 16 bytes"), true};
  if (!canReduce(kind.operation, map.element))
    return {N_("asked a bulk copy for a reduction that the tensor's type does not have")};
  return {};
}

uint64_t BulkCopy::rows() const {
  if (kind.isIm2col) return map.box[1];
  uint64_t count = 1;
  for (unsigned axis = 1; axis <= map.lastAxis; ++axis)
    count *= (map.box[axis] - 1) / map.steps[axis] + 1;
  return count;
}

void BulkCopy::forEachRow(llvm::function_ref<void(const Row&)> visit) const {
  // A tile's rows run through its box. Those of im2col run through a box in each image in turn.
  Position at = {}, first = {}, end = {}, shift = {};
  for (unsigned axis = 0; axis <= map.lastAxis; ++axis) {
    at[axis] = first[axis] = coordinates[axis];
    end[axis] = axis == map.lastAxis ? INT64_MAX : first[axis] + map.box[axis];
    if (!kind.isIm2col || axis == 0 || axis == map.lastAxis) continue;
    first[axis] = map.lowerCorner[axis - 1];
    end[axis] = static_cast<int64_t>(map.size(axis)) + map.upperCorner[axis - 1];
    shift[axis] = imageOffsets[axis - 1];
  }
  const int64_t element = map.elementBytes(), length = map.box[0];
  const auto bytesBefore = [&](int64_t index) {
    return static_cast<uint32_t>(std::clamp<int64_t>(index - at[0], 0, length) * element);
  };
  const uint32_t inside = bytesBefore(0), outside = bytesBefore(static_cast<int64_t>(map.size(0)));
  const auto bytes = static_cast<uint32_t>(rowBytes()), step = static_cast<uint32_t>(pitch());
  for (uint32_t row = 0, count = rows(); row < count; ++row) {
    uint64_t address = map.address + at[0] * element;
    bool exists = true;
    for (unsigned axis = 1; axis <= map.lastAxis; ++axis) {
      const uint64_t index = at[axis] + shift[axis];
      exists &= index < map.size(axis);
      address += index * map.strides[axis - 1];
    }
    visit({offset + row * step, address, bytes, inside, exists ? outside : inside});
    for (unsigned axis = 1; axis <= map.lastAxis; ++axis) {
      at[axis] += map.steps[axis];
      if (at[axis] < end[axis]) break;
      at[axis] = first[axis];
    }
  }
}

void BulkCopy::perform(const abi::BlockContext& block, std::byte* shared) const {
  const bool rounds = !kind.isStore && map.element >= Element::TF32;
  const bool isPlain = kind.operation == abi::CopyKind::Operation::Copy && !rounds;
  forEachRow([&](const Row& row) {
    std::byte* other = storageAt(block, row.address + row.begin) - row.begin;
    if (isPlain && row.begin == 0 && row.end == row.bytes)
      return copyWholeRow(shared, row.offset, map.swizzle, other, row.bytes, kind.isStore);
    for (uint32_t done = 0; done < row.bytes; done += kPieceBytes) {
      std::byte* piece = shared + swizzled(row.offset + done, map.swizzle);
      std::byte *to = kind.isStore ? other + done : piece,
                *from = kind.isStore ? piece : other + done;
      uint32_t bytes = row.bytesInside(done);
      // A GPU stores whole pieces, even past the end of a row.
      if (kind.isStore && bytes != 0) bytes = kPieceBytes;
      if (!kind.isStore && bytes < kPieceBytes) fill(to, kPieceBytes, map.fillsWithNan != 0);
      reduce(kind.operation, map.element, to, from, bytes);
      if (rounds) roundToTf32(to, bytes);
    }
  });
}

}  // namespace lockstep::device
