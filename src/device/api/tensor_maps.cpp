// The descriptions of tensors that bulk copies read.
#include <cstring>

#include "abi/tensor_map.h"
#include "device/api/api.h"
#include "device/base/gpu.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

using abi::TensorMap;

void demandOfMap(bool holds, const char* rule) {
  if (!holds) fail(CUDA_ERROR_INVALID_VALUE, tr("the tensor map was not encoded: {0}", tr(rule)));
}

TensorMap::Element elementOf(CUtensorMapDataType type) {
  demandOfMap(static_cast<unsigned>(type) <= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ,
              N_("an H100 has no such data type"));
  switch (type) {
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT64: return TensorMap::Element::F64;
    case CU_TENSOR_MAP_DATA_TYPE_BFLOAT16: return TensorMap::Element::BF16;
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ: return TensorMap::Element::FlushedF32;
    default: return static_cast<TensorMap::Element>(type);
  }
}

uint32_t alignmentOf(const TensorMap& map) {
  return map.interleave == CU_TENSOR_MAP_INTERLEAVE_32B ? 32 : 16;
}

void setAddress(TensorMap& map, void* address) {
  map.address = reinterpret_cast<uint64_t>(address);
  demandOfMap(
      map.address % alignmentOf(map) == 0,
      N_("the tensor's address must be a multiple of 16, or of 32 if it is interleaved by 32"));
}

/// The arguments that both kinds of map have.
struct TensorLayout {
  CUtensorMapDataType type;
  cuuint32_t rank;
  void* address;
  const cuuint64_t *sizes, *strides;
  const cuuint32_t* steps;
  unsigned interleave, swizzle, promotion, fill;

  TensorMap describe(uint32_t rowLength, bool isIm2col) const {
    require(gpu().architecture >= 90, CUDA_ERROR_NOT_SUPPORTED);
    require(sizes != nullptr && steps != nullptr && strides != nullptr);
    demandOfMap(interleave <= CU_TENSOR_MAP_INTERLEAVE_32B &&
                    swizzle <= CU_TENSOR_MAP_SWIZZLE_128B &&
                    promotion <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B &&
                    fill <= CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA,
                N_("an H100 has no such interleaving, swizzle, promotion or fill"));
    demandOfMap(rank >= (isIm2col || interleave != 0 ? 3 : 1) && rank <= abi::kMaxTensorRank,
                N_("the rank must be from 1 to 5, and at least 3 for im2col or interleaving"));
    TensorMap map = {.lastAxis = static_cast<uint8_t>(rank - 1),
                     .element = elementOf(type),
                     .interleave = static_cast<uint8_t>(interleave),
                     .swizzle = static_cast<uint8_t>(swizzle),
                     .box = {rowLength},
                     .fillsWithNan = static_cast<uint8_t>(fill),
                     .isIm2col = isIm2col};
    setAddress(map, address);
    for (unsigned axis = 0; axis < rank; ++axis) {
      demandOfMap(sizes[axis] - 1 <= UINT32_MAX, N_("each size must be from 1 to 2^32"));
      demandOfMap(steps[axis] - 1 < 8, N_("each element stride must be from 1 to 8"));
      map.sizes[axis] = sizes[axis];
      map.steps[axis] = steps[axis];
      if (axis == 0) continue;
      map.strides[axis - 1] = strides[axis - 1];
      demandOfMap(strides[axis - 1] % alignmentOf(map) == 0 && strides[axis - 1] >> 40 == 0,
                  N_("each stride must be a multiple of 16 bytes, or of 32 if it is interleaved by "
                     "32, and below 2^40"));
    }
    const uint32_t rowBytes = rowLength * map.elementBytes();
    demandOfMap(rowLength - 1 < 256 && rowBytes % 16 == 0,
                N_("a row of the box must have 1 to 256 elements, and a multiple of 16 bytes"));
    demandOfMap(interleave != 0 || swizzle == 0 || rowBytes <= 16U << swizzle,
                N_("a row of the box must not be longer than the swizzle"));
    demandOfMap(fill == 0 || map.element >= TensorMap::Element::F16,
                N_("only floats can be filled with NaN"));
    return map;
  }
};

void demandFitsShared(const TensorMap& map, uint64_t rows) {
  demandOfMap(rows * map.box[0] * map.elementBytes() <= gpu().sharedBytes,
              N_("the box must fit a multiprocessor's shared memory"));
}

void storeMap(CUtensorMap* target, const TensorMap& map) {
  require(target != nullptr);
  std::memset(target, 0, abi::kTensorMapBytes);
  std::memcpy(target, &map, sizeof map);
}

}  // namespace

void Api::cuTensorMapEncodeTiled(CUtensorMap* target, CUtensorMapDataType type, cuuint32_t rank,
                                 void* address, const cuuint64_t* sizes, const cuuint64_t* strides,
                                 const cuuint32_t* box, const cuuint32_t* steps,
                                 CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                 CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  TensorMap map =
      TensorLayout{type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill}
          .describe(at(box), false);
  uint64_t rows = 1;
  for (unsigned axis = 1; axis < rank; ++axis) {
    demandOfMap(box[axis] - 1 < 256, N_("each side of the box must be from 1 to 256"));
    map.box[axis] = box[axis];
    rows *= (box[axis] - 1) / steps[axis] + 1;
  }
  demandFitsShared(map, rows);
  storeMap(target, map);
}

void Api::cuTensorMapEncodeIm2col(CUtensorMap* target, CUtensorMapDataType type, cuuint32_t rank,
                                  void* address, const cuuint64_t* sizes, const cuuint64_t* strides,
                                  const int* lowerCorner, const int* upperCorner,
                                  cuuint32_t channels, cuuint32_t pixels, const cuuint32_t* steps,
                                  CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                  CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  TensorMap map =
      TensorLayout{type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill}
          .describe(channels, true);
  require(lowerCorner != nullptr && upperCorner != nullptr);
  demandOfMap(pixels - 1 < 1024, N_("a column must have 1 to 1024 pixels"));
  map.box[1] = pixels;
  demandFitsShared(map, pixels);
  // The axes of an image share 16 bits.
  const int limit = 1 << (16 / (rank - 2) - 1);
  for (unsigned axis = 0; axis < rank - 2; ++axis) {
    const int lower = lowerCorner[axis], upper = upperCorner[axis];
    demandOfMap(
        std::min(lower, upper) >= -limit && std::max(lower, upper) < limit,
        N_("a corner must fit 16 bits for rank 3, 8 bits for rank 4 and 5 bits for rank 5"));
    demandOfMap(static_cast<int64_t>(map.size(axis + 1)) + upper > lower,
                N_("the corners leave no pixel between them"));
    map.lowerCorner[axis] = static_cast<int16_t>(lower);
    map.upperCorner[axis] = static_cast<int16_t>(upper);
  }
  storeMap(target, map);
}

void Api::cuTensorMapReplaceAddress(CUtensorMap* target, void* address) {
  require(target != nullptr);
  TensorMap map;
  std::memcpy(&map, target, sizeof map);
  setAddress(map, address);
  storeMap(target, map);
}

}  // namespace lockstep::device
