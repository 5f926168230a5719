// What the CPU device keeps in a CUtensorMap. tensormap.replace may build one from zeros, so the
// fields hold that instruction's numbers.
#pragma once

#include <cstdint>

namespace lockstep::abi {

constexpr uint32_t kMaxTensorRank = 5, kMaxImageRank = kMaxTensorRank - 2;
constexpr uint32_t kTensorMapBytes = 128, kTensorMapAlignment = 64;

struct TensorMap {
  enum class Element : uint8_t {
    U8,
    U16,
    U32,
    S32,
    U64,
    S64,
    F16,
    F32,
    FlushedF32,
    F64,
    BF16,
    TF32,
    FlushedTF32,
  };

  uint64_t address;
  uint32_t unused;  ///< CUTLASS and Triton clear a bit here, to mend some of NVIDIA's drivers.
  uint8_t lastAxis;
  Element element;
  uint8_t interleave;                    ///< 0 for none, 1 for 16 bytes and 2 for 32.
  uint8_t swizzle;                       ///< Of rows of 16 << swizzle bytes.
  uint64_t strides[kMaxTensorRank - 1];  ///< In bytes, from the second axis on.
  uint32_t sizes[kMaxTensorRank];        ///< 0 stands for 2^32.
  uint32_t box[kMaxTensorRank];          ///< For im2col: the channels, and the pixels.
  uint32_t steps[kMaxTensorRank];
  int16_t lowerCorner[kMaxImageRank], upperCorner[kMaxImageRank];
  uint8_t fillsWithNan;
  uint8_t isIm2col;

  uint64_t size(unsigned axis) const { return uint64_t{sizes[axis] - 1} + 1; }
  uint32_t elementBytes() const {
    using enum Element;
    if (element == U64 || element == S64 || element == F64) return 8;
    return element == U8 ? 1 : element == U16 || element == F16 || element == BF16 ? 2 : 4;
  }
};
static_assert(sizeof(TensorMap) <= kTensorMapBytes);

}  // namespace lockstep::abi
