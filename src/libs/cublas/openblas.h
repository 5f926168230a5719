// OpenBLAS through CBLAS and LAPACK. Each argument is converted to the type that the routine's
// declaration has, so the four precisions are called alike:
//
//     compute(kAxpy, type, {n, Word(alpha, type), x, incx, y, incy});
#pragma once

#include <optional>
#include <span>

#include "libs/cublas/call.h"

namespace lockstep::libs::blas {

/// One argument of a routine.
class Word {
 public:
  Word(const std::byte* place) : place_(place) {}
  Word(const Matrix& matrix) : place_(matrix.data) {}
  Word(const int* place) : place_(place) {}
  Word(char letter) : isValue_(true), value_{static_cast<std::byte>(letter)} {}
  Word(Op op) : Word("NTC"[op]) {}
  Word(Fill fill) : Word("LU"[fill]) {}
  Word(Side side) : Word("LR"[side]) {}
  Word(Diagonal diagonal) : Word("NU"[diagonal]) {}
  /// Throws UserError for a size that needs more than 32 bits.
  Word(Int size);
  Word(int size) : Word(Int{size}) {}
  Word(Number number, cudaDataType type) : isValue_(true) { store(value_.data(), type, number); }
  Word(const Scalar& scalar, const Reach& reach);

  const void* address() const { return isValue_ ? value_.data() : place_; }

 private:
  const void* place_ = nullptr;
  bool isValue_ = false;
  alignas(double) std::array<std::byte, Scalar::kMostBytes> value_ = {};
};

using Words = std::initializer_list<Word>;

/// For S, D, C and Z. The result is 0 if the routine has none.
using Routine = std::array<double (*)(std::span<const Word>), 4>;
extern const Routine kIamax, kIamin, kAsum, kNrm2, kRotm, kRotmg, kAxpy, kSwap, kScal, kRot, kRotg,
    kGemv, kGbmv, kGeru, kGerc, kSymv, kHemv, kSbmv, kSpmv, kSyr, kHer, kSyr2, kHer2, kSpr, kSpr2,
    kTrmv, kTrsv, kTbmv, kTbsv, kTpmv, kTpsv, kTpttr, kTrttp, kGemm, kSymm, kHemm, kTrmm, kTrsm,
    kGetrf, kGetrs, kGeqr2, kOrm2r;

inline double compute(const Routine& routine, cudaDataType type, std::span<const Word> words) {
  return routine[isComplex(type) * 2 + (realTypeOf(type) == CUDA_R_64F)](words);
}
inline double compute(const Routine& routine, cudaDataType type, Words words) {
  return compute(routine, type, std::span(words));
}

/// A matrix as BLAS can take it: itself, or else a copy in the working type.
class Staged : public Matrix {
 public:
  Staged(const Matrix& original, cudaDataType workingType, Use use = Use::Read);

  void writeBack() const;

 private:
  Matrix original_;
  std::optional<Buffer> copy_;
};

/// c = alpha a b + beta c, for staged matrices of one type.
void multiplyAdd(Number alpha, const Matrix& a, const Matrix& b, Number beta, const Matrix& c);

/// For staged vectors of one type. Unlike OpenBLAS, a factor of zero keeps signs and NaNs.
void scale(Number factor, const Matrix& x);
void addScaled(Number factor, const Matrix& x, const Matrix& y);

}  // namespace lockstep::libs::blas
