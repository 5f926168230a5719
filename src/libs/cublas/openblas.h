// OpenBLAS through its Fortran interface. That takes every argument by address, so the four
// precisions of a routine are called alike:
//
//     fortran(kAxpy, type, {n, Word(alpha, type), x, incx, y, incy});
#pragma once

#include <optional>
#include <span>

#include "libs/cublas/call.h"

namespace lockstep::libs::blas {

/// For S, D, C and Z.
using Routine = std::array<void (*)(), 4>;

#define LOCKSTEP_ROUTINE_OF(name, s, d, c, z)     \
  extern "C" void s##_(), d##_(), c##_(), z##_(); \
  constexpr Routine name = {s##_, d##_, c##_, z##_};
#define LOCKSTEP_ROUTINE(name, real, complex) \
  LOCKSTEP_ROUTINE_OF(name, s##real, d##real, c##complex, z##complex)

LOCKSTEP_ROUTINE_OF(kIamax, isamax, idamax, icamax, izamax)
LOCKSTEP_ROUTINE_OF(kIamin, isamin, idamin, icamin, izamin)
LOCKSTEP_ROUTINE_OF(kAsum, sasum, dasum, scasum, dzasum)
LOCKSTEP_ROUTINE_OF(kNrm2, snrm2, dnrm2, scnrm2, dznrm2)
LOCKSTEP_ROUTINE_OF(kRotm, srotm, drotm, srotm, drotm)
LOCKSTEP_ROUTINE_OF(kRotmg, srotmg, drotmg, srotmg, drotmg)
LOCKSTEP_ROUTINE(kAxpy, axpy, axpy)
LOCKSTEP_ROUTINE(kSwap, swap, swap)
LOCKSTEP_ROUTINE(kScal, scal, scal)
LOCKSTEP_ROUTINE(kRot, rot, rot)
LOCKSTEP_ROUTINE(kRotg, rotg, rotg)
LOCKSTEP_ROUTINE(kGemv, gemv, gemv)
LOCKSTEP_ROUTINE(kGbmv, gbmv, gbmv)
LOCKSTEP_ROUTINE(kGeru, ger, geru)
LOCKSTEP_ROUTINE(kGerc, ger, gerc)
LOCKSTEP_ROUTINE(kSymv, symv, symv)
LOCKSTEP_ROUTINE(kHemv, symv, hemv)
LOCKSTEP_ROUTINE(kSbmv, sbmv, hbmv)
LOCKSTEP_ROUTINE(kSpmv, spmv, hpmv)
LOCKSTEP_ROUTINE(kSyr, syr, syr)
LOCKSTEP_ROUTINE(kHer, syr, her)
LOCKSTEP_ROUTINE(kSyr2, syr2, syr2)
LOCKSTEP_ROUTINE(kHer2, syr2, her2)
LOCKSTEP_ROUTINE(kSpr, spr, hpr)
LOCKSTEP_ROUTINE(kSpr2, spr2, hpr2)
LOCKSTEP_ROUTINE(kTrmv, trmv, trmv)
LOCKSTEP_ROUTINE(kTrsv, trsv, trsv)
LOCKSTEP_ROUTINE(kTbmv, tbmv, tbmv)
LOCKSTEP_ROUTINE(kTbsv, tbsv, tbsv)
LOCKSTEP_ROUTINE(kTpmv, tpmv, tpmv)
LOCKSTEP_ROUTINE(kTpsv, tpsv, tpsv)
LOCKSTEP_ROUTINE(kTpttr, tpttr, tpttr)
LOCKSTEP_ROUTINE(kTrttp, trttp, trttp)
LOCKSTEP_ROUTINE(kGemm, gemm, gemm)
LOCKSTEP_ROUTINE(kSymm, symm, symm)
LOCKSTEP_ROUTINE(kHemm, symm, hemm)
LOCKSTEP_ROUTINE(kTrmm, trmm, trmm)
LOCKSTEP_ROUTINE(kTrsm, trsm, trsm)
LOCKSTEP_ROUTINE(kGetrf, getrf, getrf)
LOCKSTEP_ROUTINE(kGetrs, getrs, getrs)
LOCKSTEP_ROUTINE(kGeqr2, geqr2, geqr2)
LOCKSTEP_ROUTINE(kOrm2r, orm2r, unm2r)

#undef LOCKSTEP_ROUTINE
#undef LOCKSTEP_ROUTINE_OF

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

/// `Result` is void, int, float or double.
template <class Result = void>
Result fortran(const Routine& routine, cudaDataType type, std::span<const Word> words);

template <class Result = void>
Result fortran(const Routine& routine, cudaDataType type, Words words) {
  return fortran<Result>(routine, type, std::span(words));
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
