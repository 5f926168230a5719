#include "libs/cublas/epilogue.h"

#include <cmath>
#include <numbers>

#include "libs/cublas/openblas.h"

namespace lockstep::libs::blas {
namespace {

/// The flags that make up a cublasLtEpilogue_t.
enum Step {
  kRelu = 2,
  kBias = 4,
  kReluGradient = 8,
  kSumOfD = 16,
  kGelu = 32,
  kGeluGradient = 64,
  kAuxiliary = 128,
  kSumOfA = 256,
  kSumOfB = 512,
  kAnySum = kSumOfD | kSumOfA | kSumOfB,
  /// For these the auxiliary matrix has one bit for each element.
  kMasked = kRelu | kReluGradient,
};

constexpr int kEpilogues[] = {
    CUBLASLT_EPILOGUE_DEFAULT,     CUBLASLT_EPILOGUE_RELU,          CUBLASLT_EPILOGUE_BIAS,
    CUBLASLT_EPILOGUE_RELU_BIAS,   CUBLASLT_EPILOGUE_GELU,          CUBLASLT_EPILOGUE_GELU_BIAS,
    CUBLASLT_EPILOGUE_RELU_AUX,    CUBLASLT_EPILOGUE_RELU_AUX_BIAS, CUBLASLT_EPILOGUE_DRELU,
    CUBLASLT_EPILOGUE_DRELU_BGRAD, CUBLASLT_EPILOGUE_GELU_AUX,      CUBLASLT_EPILOGUE_GELU_AUX_BIAS,
    CUBLASLT_EPILOGUE_DGELU,       CUBLASLT_EPILOGUE_DGELU_BGRAD,   CUBLASLT_EPILOGUE_BGRADA,
    CUBLASLT_EPILOGUE_BGRADB};

constexpr Int kSummedRows = 256, kSummedColumns = 1024;

// GELU in its tanh form, x (1 + tanh u) / 2, which is x times the logistic function of 2u.
constexpr double kCubic = 0.044715, kSlope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;

template <class T>
T gate(T x) {
  return 1 / (1 + std::exp(-T(kSlope) * x * (1 + T(kCubic) * x * x)));
}

template <class T>
T geluSlope(T x) {
  const T open = gate(x);
  return open + x * open * (1 - open) * T(kSlope) * (1 + 3 * T(kCubic) * x * x);
}

cudaDataType typeOr(int chosen, cudaDataType fallback) {
  return chosen == kDefaultType ? fallback : static_cast<cudaDataType>(chosen);
}

/// With 8-bit factors a bias has 16 bits, unless the program chooses.
Array biasOf(const Matmul& matmul, const Product& product) {
  const cudaDataType d = product.d.at.type;
  const bool isNarrow = isEightBitFloat(product.a.at.type);
  const cudaDataType usual = isNarrow && product.c->at.type != CUDA_R_16F ? CUDA_R_16BF
                             : isNarrow                                   ? CUDA_R_16F
                             : bytesOf(d) == 1                            ? CUDA_R_32F
                                                                          : d;
  const Matrix shape = product.d.viewAt(nullptr);
  return vectorAt("bias", {matmul.bias, typeOr(matmul.biasType, usual)},
                  matmul.epilogue & kSumOfB ? shape.columns : shape.rows, 1, matmul.biasStride);
}

Array auxiliaryOf(const Matmul& matmul, const Product& product) {
  const Matrix d = product.d.viewAt(nullptr);
  if (matmul.epilogue & kMasked)
    return {"aux",     {matmul.auxiliary, CUDA_R_8I}, piecesOf(d.rows, 8),
            d.columns, matmul.auxiliaryLd / 8,        matmul.auxiliaryStride / 8};
  return {"aux",
          {matmul.auxiliary, typeOr(matmul.auxiliaryType, d.type)},
          d.rows,
          d.columns,
          matmul.auxiliaryLd,
          matmul.auxiliaryStride};
}

/// Calls `visit(element, row, column)` throughout a tile, which is real.
template <class Visit>
void forEachReal(const Matrix& tile, Visit visit) {
  forEachElement(tile, [&]<class T>(T& element, Int row, Int column) {
    if constexpr (std::is_floating_point_v<T>) visit(element, row, column);
  });
}

/// `mask` starts at the tile's first bit. Without data there is none.
void rectify(int steps, const Matrix& tile, const Matrix& mask) {
  forEachReal(tile, [&](auto& x, Int row, Int column) {
    const std::byte bit = std::byte{1} << row % 8;
    std::byte unused = {};
    std::byte& bits =
        mask.data != nullptr ? mask.data[row / 8 + column * mask.columnStride] : unused;
    if (steps & kRelu) bits = (row % 8 == 0 ? std::byte() : bits) | (x >= 0 ? bit : std::byte());
    if ((bits & bit) == std::byte()) x = 0;
  });
}

struct Finish {
  int steps;
  Batch bias, auxiliary;
  double scaleD;

  void operator()(const Matrix& tile, Int item, Int row, Int column) const {
    if (steps & kBias) {
      const Staged part(bias[item].block(row, 0, tile.rows, 1), tile.type);
      for (Int j = 0; j < tile.columns; ++j) addScaled(1, part, tile.column(j));
    }
    const Matrix side = steps & kAuxiliary ? auxiliary[item].block(steps & kMasked ? row / 8 : row,
                                                                   column, tile.rows, tile.columns)
                                           : Matrix();
    if (steps & kMasked) rectify(steps, tile, side);
    if (steps & kGelu) {
      if (steps & kAuxiliary) convert(tile, side);
      forEachReal(tile, [](auto& x, Int, Int) { x *= gate(x); });
    }
    if (steps & kGeluGradient) {
      const Staged input(side, tile.type);
      forEachReal(tile, [&]<class T>(T& x, Int i, Int j) {
        x *= geluSlope(
            reinterpret_cast<const T*>(input.data)[i * input.rowStride + j * input.columnStride]);
      });
    }
    for (Int j = 0; j < tile.columns && scaleD != 1; ++j) scale(scaleD, tile.column(j));
  }
};

/// Sums each row, as a product with ones.
abi::Stage planRowSums(const Batch& matrices, bool isTransposed, const Batch& sums) {
  const Int count = sums.places.size(), runs = piecesOf(sums[0].rows, kSummedRows);
  return {static_cast<uint64_t>(count * runs), [=](Int piece) {
            const Matrix whole =
                isTransposed ? matrices[piece / runs].transposed() : matrices[piece / runs];
            const Int row = piece % runs * kSummedRows;
            const Matrix target = sums[piece / runs].block(row, 0, kSummedRows, 1);
            const cudaDataType type = workingTypeOf(target.type);
            const Buffer ones(type, kSummedColumns, 1), sum(type, target.rows, 1);
            forEachReal(ones, [](auto& x, Int, Int) { x = 1; });
            for (Int column = 0; column < whole.columns; column += kSummedColumns) {
              const Staged part(whole.block(row, column, kSummedRows, kSummedColumns), type);
              multiplyAdd(1, part, ones.block(0, 0, part.columns, 1), 1, sum);
            }
            convert(sum, target);
          }};
}

}  // namespace

void checkEpilogue(const Matmul& matmul, const Product& product, bool withPointers) {
  const int steps = matmul.epilogue;
  const bool hasBias = steps & (kBias | kAnySum), hasAuxiliary = steps & kAuxiliary;
  if (withPointers)
    require(hasBias == (matmul.bias != nullptr) && hasAuxiliary == (matmul.auxiliary != nullptr),
            kInvalid);
  require(std::ranges::count(kEpilogues, steps) != 0, kInvalid);
  if (steps == CUBLASLT_EPILOGUE_DEFAULT) return;
  const Array bias = biasOf(matmul, product), auxiliary = auxiliaryOf(matmul, product);
  require(!isComplex(product.d.at.type) && bytesOf(bias.at.type) != 0 &&
              bytesOf(auxiliary.at.type) != 0,
          kUnsupported);
  require(!product.d.isTransposed || !(hasBias || hasAuxiliary), kUnsupported);
  require(!(steps & kSumOfA && product.opA != CUBLAS_OP_N) &&
              !(steps & kSumOfB && product.opB == CUBLAS_OP_N),
          kUnsupported);
  require(!hasAuxiliary || auxiliary.ld >= auxiliary.rows, kInvalid);
  require(!(hasAuxiliary && steps & kMasked) || matmul.auxiliaryLd % 128 == 0, kInvalid);
}

Stages planWithEpilogue(const Reach& reach, const Matmul& matmul, const Product& product,
                        Number alpha, Number beta) {
  const auto factor = [&](const char* name, const float* scale) {
    return scale != nullptr ? load(reach.find({name, scale}, Use::Read), CUDA_R_32F).real() : 1;
  };
  const int steps = matmul.epilogue;
  const Int count = product.count;
  Finish finish = {.steps = steps, .scaleD = factor("scaleD", matmul.scaleD)};
  if (steps & kBias) finish.bias = Batch(reach, biasOf(matmul, product), count, Use::Read);
  if (steps & kAuxiliary)
    finish.auxiliary = Batch(reach, auxiliaryOf(matmul, product), count,
                             steps & (kRelu | kGelu) ? Use::Write : Use::Read);
  Stages stages = {planProduct(
      reach, product, alpha * factor("scaleA", matmul.scaleA) * factor("scaleB", matmul.scaleB),
      beta * factor("scaleC", matmul.scaleC), std::move(finish))};
  if (steps & kAnySum) {
    const Batch summed = steps & kSumOfA   ? Batch(reach, product.a, count, Use::Read, product.opA)
                         : steps & kSumOfB ? Batch(reach, product.b, count, Use::Read, product.opB)
                                           : Batch(reach, product.d, count, Use::Write);
    stages.push_back(planRowSums(summed, steps & kSumOfB,
                                 Batch(reach, biasOf(matmul, product), count, Use::Write)));
  }
  return stages;
}

}  // namespace lockstep::libs::blas
