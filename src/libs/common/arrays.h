// Arrays at the program's addresses, and how a planned call reaches them.
#pragma once

#include <cuComplex.h>

#include <vector>

#include "abi/library_call.h"
#include "libs/common/matrix.h"

struct __half;
struct __nv_bfloat16;

namespace lockstep::libs {

template <class T>
constexpr cudaDataType kTypeOf = std::is_same_v<T, float>             ? CUDA_R_32F
                                 : std::is_same_v<T, double>          ? CUDA_R_64F
                                 : std::is_same_v<T, cuComplex>       ? CUDA_C_32F
                                 : std::is_same_v<T, cuDoubleComplex> ? CUDA_C_64F
                                 : std::is_same_v<T, __half>          ? CUDA_R_16F
                                 : std::is_same_v<T, __nv_bfloat16>   ? CUDA_R_16BF
                                 : std::is_same_v<T, int>             ? CUDA_R_32I
                                                                      : CUDA_R_64I;

/// A pointer that remembers its type, so that one function serves every precision.
struct Pointer {
  const void* address = nullptr;
  cudaDataType type = CUDA_R_32F;
  bool isList = false;  ///< It points to a batch's pointers.

  Pointer() = default;
  Pointer(const void* place, cudaDataType elements, bool list = false)
      : address(place), type(elements), isList(list) {}
  template <class T>
  Pointer(const T* elements) : Pointer(elements, kTypeOf<T>) {}
  template <class T>
  Pointer(T* const* list) : Pointer(list, kTypeOf<std::remove_const_t<T>>, true) {}  // NOLINT
};

/// Columns that lie `ld` elements apart. With a negative `ld` the last is at the lowest address.
struct Array {
  static constexpr int64_t kAll = INT64_MAX / 2;

  const char* name = nullptr;
  Pointer at;
  int64_t rows = 1, columns = 1, ld = 1;
  int64_t batchStride = 0;
  /// The diagonals that are used: a triangle has 0 on one side, or -1 without the main diagonal.
  int64_t below = kAll, above = kAll;
  int64_t origin = 0;  ///< The first element's index.
  bool isTransposed = false;

  /// The view that it gives at `place`.
  Matrix viewAt(std::byte* place) const;
};

inline Array vectorAt(const char* name, Pointer at, int64_t count, int64_t increment = 1,
                      int64_t batchStride = 0) {
  return {.name = name,
          .at = at,
          .columns = count,
          .ld = increment,
          .batchStride = batchStride,
          .isTransposed = true};
}

enum class Use { Read, Write, Update };

/// Each function tells the device what the call does with an array, and throws if it is out of
/// reach.
class Reach {
 public:
  Reach(const abi::Locate& locate, uint32_t threadCount) : threads(threadCount), locate_(locate) {}

  Matrix map(const Array& array, Use use) const { return array.viewAt(find(array, use)); }
  /// Where the array's pointer leads. Null if it has no elements.
  std::byte* find(const Array& array, Use use) const;
  /// The same for each item of a batch.
  std::vector<std::byte*> findBatch(const Array& array, int64_t count, Use use) const;

  const uint32_t threads;

 private:
  const abi::Locate& locate_;
};

using Stages = std::vector<abi::Stage>;

/// For this many multiplications and additions of such numbers.
abi::Work workOf(double products, cudaDataType type);

constexpr int64_t piecesOf(int64_t count, int64_t pieceSize) {
  return (count + pieceSize - 1) / pieceSize;
}

}  // namespace lockstep::libs
