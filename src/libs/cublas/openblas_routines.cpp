// Binds each Routine to its four declarations in cblas.h or lapack.h.
#include "libs/cublas/openblas.h"

#include <cblas.h>
#include <lapack.h>

// CBLAS lacks these complex routines, and lapack.h does not declare them.
extern "C" {
using Rotate = void(const int*, void*, const int*, void*, const int*, const void*, const void*);
using Multiply = void(const char*, const int*, const void*, const void*, const int*, const void*,
                      const int*, const void*, void*, const int*, size_t);
using Update = void(const char*, const int*, const void*, const void*, const int*, const void*,
                    const int*, void*, const int*, size_t);
Rotate crot_, zrot_;
Multiply csymv_, zsymv_;
Update csyr2_, zsyr2_;
using Reflect = void(const char*, const char*, const int*, const int*, const int*, const void*,
                     const int*, const void*, void*, const int*, void*, int*, size_t, size_t);
Reflect sorm2r_, dorm2r_, cunm2r_, zunm2r_;
}

namespace lockstep::libs::blas {
namespace {

/// CBLAS numbers each kind of letter in this order, from the kind's first value.
template <class Choice>
Choice choiceOf(const Word& word, Choice first, std::string_view letters) {
  return static_cast<Choice>(first + letters.find(*static_cast<const char*>(word.address())));
}

template <class Parameter>
Parameter next(const Word*& word) {
  if constexpr (std::same_as<Parameter, CBLAS_ORDER>)
    return CblasColMajor;
  else if constexpr (std::same_as<Parameter, size_t>)
    return 1;  // The length of a Fortran letter.
  else if constexpr (std::same_as<Parameter, CBLAS_TRANSPOSE>)
    return choiceOf(*word++, CblasNoTrans, "NTCR");
  else if constexpr (std::same_as<Parameter, CBLAS_UPLO>)
    return choiceOf(*word++, CblasUpper, "UL");
  else if constexpr (std::same_as<Parameter, CBLAS_DIAG>)
    return choiceOf(*word++, CblasNonUnit, "NU");
  else if constexpr (std::same_as<Parameter, CBLAS_SIDE>)
    return choiceOf(*word++, CblasLeft, "LR");
  else if constexpr (std::is_pointer_v<Parameter>)
    return static_cast<Parameter>(const_cast<void*>(word++->address()));
  else
    return *static_cast<const Parameter*>(word++->address());
}

template <class Result, class... Parameters>
double callWith(Result (*function)(Parameters...), const Word* word) {
  const std::tuple arguments{next<Parameters>(word)...};  // Braces keep the order.
  if constexpr (std::is_void_v<Result>)
    return std::apply(function, arguments), 0;
  else
    return static_cast<double>(std::apply(function, arguments));
}

template <auto... functions>
constexpr Routine kOf = {
    [](std::span<const Word> words) { return callWith(functions, words.data()); }...};

}  // namespace

const Routine kIamax = kOf<cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax>;
const Routine kIamin = kOf<cblas_isamin, cblas_idamin, cblas_icamin, cblas_izamin>;
const Routine kAsum = kOf<cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum>;
const Routine kNrm2 = kOf<cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2>;
const Routine kRotm = kOf<cblas_srotm, cblas_drotm, cblas_srotm, cblas_drotm>;
const Routine kRotmg = kOf<cblas_srotmg, cblas_drotmg, cblas_srotmg, cblas_drotmg>;
const Routine kAxpy = kOf<cblas_saxpy, cblas_daxpy, cblas_caxpy, cblas_zaxpy>;
const Routine kSwap = kOf<cblas_sswap, cblas_dswap, cblas_cswap, cblas_zswap>;
const Routine kScal = kOf<cblas_sscal, cblas_dscal, cblas_cscal, cblas_zscal>;
const Routine kRot = kOf<cblas_srot, cblas_drot, crot_, zrot_>;
const Routine kRotg = kOf<cblas_srotg, cblas_drotg, cblas_crotg, cblas_zrotg>;
const Routine kGemv = kOf<cblas_sgemv, cblas_dgemv, cblas_cgemv, cblas_zgemv>;
const Routine kGbmv = kOf<cblas_sgbmv, cblas_dgbmv, cblas_cgbmv, cblas_zgbmv>;
const Routine kGeru = kOf<cblas_sger, cblas_dger, cblas_cgeru, cblas_zgeru>;
const Routine kGerc = kOf<cblas_sger, cblas_dger, cblas_cgerc, cblas_zgerc>;
const Routine kSymv = kOf<cblas_ssymv, cblas_dsymv, csymv_, zsymv_>;
const Routine kHemv = kOf<cblas_ssymv, cblas_dsymv, cblas_chemv, cblas_zhemv>;
const Routine kSbmv = kOf<cblas_ssbmv, cblas_dsbmv, cblas_chbmv, cblas_zhbmv>;
const Routine kSpmv = kOf<cblas_sspmv, cblas_dspmv, cblas_chpmv, cblas_zhpmv>;
const Routine kSyr = kOf<cblas_ssyr, cblas_dsyr, csyr_, zsyr_>;
const Routine kHer = kOf<cblas_ssyr, cblas_dsyr, cblas_cher, cblas_zher>;
const Routine kSyr2 = kOf<cblas_ssyr2, cblas_dsyr2, csyr2_, zsyr2_>;
const Routine kHer2 = kOf<cblas_ssyr2, cblas_dsyr2, cblas_cher2, cblas_zher2>;
const Routine kSpr = kOf<cblas_sspr, cblas_dspr, cblas_chpr, cblas_zhpr>;
const Routine kSpr2 = kOf<cblas_sspr2, cblas_dspr2, cblas_chpr2, cblas_zhpr2>;
const Routine kTrmv = kOf<cblas_strmv, cblas_dtrmv, cblas_ctrmv, cblas_ztrmv>;
const Routine kTrsv = kOf<cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv>;
const Routine kTbmv = kOf<cblas_stbmv, cblas_dtbmv, cblas_ctbmv, cblas_ztbmv>;
const Routine kTbsv = kOf<cblas_stbsv, cblas_dtbsv, cblas_ctbsv, cblas_ztbsv>;
const Routine kTpmv = kOf<cblas_stpmv, cblas_dtpmv, cblas_ctpmv, cblas_ztpmv>;
const Routine kTpsv = kOf<cblas_stpsv, cblas_dtpsv, cblas_ctpsv, cblas_ztpsv>;
const Routine kTpttr = kOf<stpttr_, dtpttr_, ctpttr_, ztpttr_>;
const Routine kTrttp = kOf<strttp_, dtrttp_, ctrttp_, ztrttp_>;
const Routine kGemm = kOf<cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm>;
const Routine kSymm = kOf<cblas_ssymm, cblas_dsymm, cblas_csymm, cblas_zsymm>;
const Routine kHemm = kOf<cblas_ssymm, cblas_dsymm, cblas_chemm, cblas_zhemm>;
const Routine kTrmm = kOf<cblas_strmm, cblas_dtrmm, cblas_ctrmm, cblas_ztrmm>;
const Routine kTrsm = kOf<cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm>;
const Routine kGetrf = kOf<sgetrf_, dgetrf_, cgetrf_, zgetrf_>;
const Routine kGetrs = kOf<sgetrs_, dgetrs_, cgetrs_, zgetrs_>;
const Routine kGeqr2 = kOf<sgeqr2_, dgeqr2_, cgeqr2_, zgeqr2_>;
const Routine kOrm2r = kOf<sorm2r_, dorm2r_, cunm2r_, zunm2r_>;

}  // namespace lockstep::libs::blas
