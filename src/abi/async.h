// How compiled code describes a bulk copy or a wgmma to the device. Each passes as one integer.
#pragma once

#include <cstdint>

#include "abi/tensor_map.h"

namespace lockstep::abi {

struct alignas(4) CopyKind {
  enum class Operation : uint8_t { Copy, Add, Min, Max, Increment, Decrement, And, Or, Xor };

  Operation operation;
  TensorMap::Element element;  ///< Of a reduction without a tensor map.
  uint8_t rank;                ///< Of the tensor, or else 0.
  uint8_t isStore : 1;         ///< To global memory. All others end at an mbarrier.
  uint8_t isIm2col : 1;
  uint8_t isMulticast : 1;
  uint8_t unused : 5;
};

/// The factors of a product have rows of 32 bytes along k, whatever their type.
struct ProductKind {
  enum class Factor : uint32_t { F16, BF16, TF32, E4M3, E5M2, S8, U8, Bit };
  enum class Sum : uint32_t { F32, F16, S32, SaturatedS32 };

  Factor left : 3, right : 3;
  Sum sum : 2;
  uint32_t columns : 9;
  uint32_t negates : 1;
  uint32_t isLeftInRegisters : 1;
  uint32_t isLeftTransposed : 1, isRightTransposed : 1;
  uint32_t unused : 11;
};

/// The one warp service of the device. Its constant is a ProductKind, and its operands are the two
/// descriptors and whether the sums count. The registers are in GeneralFrame::fragments.
constexpr const char* kMultiplyService = "multiply";

}  // namespace lockstep::abi
