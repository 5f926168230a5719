#include "libs/cublas/product.h"

#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "libs/cublas/openblas.h"
#include "support/bits.h"

namespace lockstep::libs::blas {
namespace {

/// Fewer multiplications than this take less time than waking another thread.
constexpr double kLeastWork = 1 << 18;
constexpr Int kTileStep = 16;
/// Bounds the copies that are made of matrices of other types than the working one.
constexpr Int kLongestCopy = 1024;
/// The side of a tile that a transposition finds in the cache.
constexpr Int kSumTile = 96;

/// Cuts a matrix into tiles.
struct Tiling {
  Int rows, columns;  ///< Of a tile.
  Int down, across;

  Tiling(const Matrix& whole, Int tileRows, Int tileColumns)
      : rows(tileRows),
        columns(tileColumns),
        down(piecesOf(whole.rows, rows)),
        across(piecesOf(whole.columns, columns)) {}

  Int count() const { return down * across; }
  Int rowOf(Int tile) const { return tile % down * rows; }
  Int columnOf(Int tile) const { return tile / down % across * columns; }
  Matrix cut(const Matrix& whole, Int tile) const {
    return whole.block(rowOf(tile), columnOf(tile), rows, columns);
  }
};

/// OpenBLAS repacks a tile's part of A and of B. So there are just enough tiles to give each thread
/// the same work, and they are as square as they can be.
Tiling tilingFor(const Matrix& d, Int depth, Int items, Int threads, Int longestSide) {
  const Int evenly = items >= 4 * threads ? 1 : threads / std::gcd(items, threads);
  const double work = static_cast<double>(d.rows) * d.columns * std::max<Int>(depth, 1);
  const Int tiles = std::clamp<double>(work / kLeastWork, 1, evenly);
  Int rows = d.rows, columns = d.columns;
  for (Int down = 1; down <= tiles; ++down) {
    if (tiles % down != 0) continue;
    const Int height = piecesOf(d.rows, down), width = piecesOf(d.columns, tiles / down);
    if (down == 1 || height + width < rows + columns) rows = height, columns = width;
  }
  const auto side = [&](Int length) {
    return std::min<Int>(roundUp(length, kTileStep), longestSide);
  };
  return {d, side(rows), side(columns)};
}

/// The terms that a tensor core adds in one step.
constexpr Int kTensorDepth = 16;

/// NVIDIA's library takes TF32 for each of these, unless the product is with a vector.
bool roundsFactors(const Product& product) {
  return realTypeOf(product.a.at.type) == CUDA_R_32F && product.d.columns > 1 &&
         (product.compute == CUBLAS_COMPUTE_32F_FAST_TF32 ||
          product.compute == CUBLAS_COMPUTE_32F_FAST_16F ||
          product.compute == CUBLAS_COMPUTE_32F_FAST_16BF);
}

/// Keeps 10 bits of each fraction, rounded to nearest.
Buffer inTf32(const Matrix& source) {
  Buffer copy(source.type, source);
  const size_t words = copy.rows * copy.columns * bytesOf(copy.type) / sizeof(uint32_t);
  for (uint32_t& bits : std::span(reinterpret_cast<uint32_t*>(copy.data), words)) {
    if (std::isfinite(std::bit_cast<float>(bits)))
      bits = (bits + 0xFFF + (bits >> 13 & 1)) & ~0x1FFFU;
  }
  return copy;
}

/// tile = alpha a b + beta tile, where each partial sum is rounded to half precision.
void multiplyInHalves(Number alpha, const Matrix& a, const Matrix& b, Number beta,
                      const Matrix& tile) {
  const Buffer sums(tile.type, tile.rows, tile.columns),
      halves(CUDA_R_16F, tile.rows, tile.columns);
  for (Int k = 0; k < a.columns; k += kTensorDepth) {
    multiplyAdd(1, Staged(a.block(0, k, tile.rows, kTensorDepth), tile.type),
                Staged(b.block(k, 0, kTensorDepth, tile.columns), tile.type), 1, sums);
    convert(sums, halves);
    convert(halves, sums);
  }
  multiplyAdd(0, {.columns = 0}, {.rows = 0}, beta, tile);
  for (Int j = 0; j < tile.columns; ++j) addScaled(alpha, sums.column(j), tile.column(j));
}

}  // namespace

abi::Stage planProduct(const Reach& reach, const Product& product, Number alpha, Number beta,
                       Epilogue epilogue) {
  const Int count = product.count;
  Batch a, b, c;
  if (alpha != 0.) {
    a = Batch(reach, product.a, count, Use::Read, product.opA);
    b = Batch(reach, product.b, count, Use::Read, product.opB);
  }
  if (beta != 0. && product.c) c = Batch(reach, *product.c, count, Use::Read);
  const Use use = beta != 0. && !product.c ? Use::Update : Use::Write;
  Batch d(reach, product.d, count, use);

  const cudaDataType type =
      workingTypeOf(product.a.at.type == CUDA_R_8I ? CUDA_R_32I : product.a.at.type);
  const Int depth = alpha != 0. ? a[0].columns : 0;
  const bool isTf32 = roundsFactors(product);
  const bool hasHalfSums =
      product.compute == CUBLAS_COMPUTE_16F || product.compute == CUBLAS_COMPUTE_16F_PEDANTIC;
  const Int longest =
      product.a.at.type == type && product.d.at.type == type && !isTf32 ? 1 << 30 : kLongestCopy;
  const Tiling tiling = tilingFor(d[0], depth, count, reach.threads, longest);
  abi::Work work = workOf(1.0 * count * d[0].rows * d[0].columns * depth, product.a.at.type);
  if (isTf32) work.precision = abi::Work::Precision::Tf32;
  return {static_cast<uint64_t>(count * tiling.count()),
          [=, a = std::move(a), b = std::move(b), c = std::move(c), d = std::move(d),
           epilogue = std::move(epilogue)](Int piece) {
            const Int item = piece / tiling.count(), row = tiling.rowOf(piece),
                      column = tiling.columnOf(piece);
            const Staged tile(tiling.cut(d[item], piece), type, use);
            if (!c.places.empty()) convert(tiling.cut(c[item], piece), tile);
            if (depth == 0) multiplyAdd(0, {.columns = 0}, {.rows = 0}, beta, tile);
            const Int step = hasHalfSums ? depth : longest;
            for (Int k = 0; k < depth; k += step) {
              const Matrix left = a[item].block(row, k, tile.rows, step),
                           right = b[item].block(k, column, step, tile.columns);
              const Number kept = k == 0 ? beta : 1;
              if (hasHalfSums) {
                multiplyInHalves(alpha, left, right, beta, tile);
              } else if (isTf32) {
                multiplyAdd(alpha, inTf32(left), inTf32(right), kept, tile);
              } else {
                multiplyAdd(alpha, Staged(left, type), Staged(right, type), kept, tile);
              }
            }
            if (epilogue) epilogue(tile, item, row, column);
            tile.writeBack();
          },
          work};
}

cudaDataType scalarTypeOf(cublasComputeType_t compute, cudaDataType a, cudaDataType b,
                          cudaDataType c) {
  const auto only = [&](bool isSupported, cudaDataType scalars) {
    require(a == b && isSupported, kUnsupported);
    return scalars;
  };
  const bool isNarrow = a == CUDA_R_16F || a == CUDA_R_16BF;
  switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return only(a == CUDA_R_16F && c == a, c);
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return only(a == CUDA_R_8I && c == CUDA_R_32I, c);
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT:
      return only(realTypeOf(a) == CUDA_R_64F && c == a, c);
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
      return only(c == a ? isNarrow || realTypeOf(a) == CUDA_R_32F
                         : c == CUDA_R_32F && (isNarrow || a == CUDA_R_8I),
                  workingTypeOf(c));
  }
  refuse(kUnsupported);
}

abi::Stage planSum(Number alpha, const Matrix& a, Number beta, const Matrix& b, const Matrix& c) {
  const Tiling tiling(c, kSumTile, kSumTile);
  const cudaDataType type = workingTypeOf(c.type);
  const auto flat = [](const Buffer& buffer) {
    return Matrix{buffer.data, buffer.type, buffer.rows * buffer.columns};
  };
  return {static_cast<uint64_t>(tiling.count()), [=](Int piece) {
            const Matrix target = tiling.cut(c, piece);
            const Buffer sum = alpha != 0. ? Buffer(type, tiling.cut(a, piece))
                                           : Buffer(type, target.rows, target.columns);
            if (alpha != 0. && alpha != 1.) scale(alpha, flat(sum));
            if (beta != 0.) addScaled(beta, flat(Buffer(type, tiling.cut(b, piece))), flat(sum));
            convert(sum, target);
          }};
}

}  // namespace lockstep::libs::blas
