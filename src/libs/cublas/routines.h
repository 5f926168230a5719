// The functions that cublas.def names, but for those of transfer.h. Each has the parameters that
// the table names for its call, and serves every precision.
#pragma once

#include "libs/cublas/call.h"

namespace lockstep::libs::blas {

using Type = cudaDataType;
using Compute = cublasComputeType_t;

/// Symmetric or Hermitian, as BLAS abbreviates them.
enum class Symmetry { sy, he };

#define LOCKSTEP_BOTH_SYMMETRIES(routine)                         \
  template decltype(routine<Symmetry::sy>) routine<Symmetry::sy>; \
  template decltype(routine<Symmetry::he>) routine<Symmetry::he>;

// handle.cpp
void create(cublasHandle_t* handle);
void destroy(const Call&);
void getVersion(cublasHandle_t, int* version);
void getProperty(libraryPropertyType, int* value);
size_t runtimeVersion();
const char* statusName(cublasStatus_t);
const char* statusText(cublasStatus_t);
void setWorkspace(const Call&, void*, size_t);
void setStream(const Call&, cudaStream_t);
void setPointerMode(const Call&, cublasPointerMode_t);
void setAtomicsMode(const Call&, cublasAtomicsMode_t);
void setMathMode(const Call&, cublasMath_t);
void setSmCountTarget(const Call&, int);

template <auto setting>
void getSetting(const Call& call,
                std::remove_reference_t<decltype(cublasContext().*setting)>* value) {
  require(value != nullptr, kInvalid);
  *value = call.handle().*setting;
}

// level1.cpp
using Reduction = void(const Call&, Int n, Pointer x, Int incx, Pointer result);
using Dot = void(const Call&, Int n, Pointer x, Int incx, Pointer y, Int incy, Pointer result);
using Move = void(const Call&, Int n, Pointer x, Int incx, Pointer y, Int incy);
Reduction iamax, iamin, asum, nrm2;
Dot dotu, dotc, rotm;
Move copy, swap;
void axpy(const Call&, Int, Pointer, Pointer, Int, Pointer, Int);
void scal(const Call&, Int, Pointer, Pointer, Int);
void rot(const Call&, Int, Pointer, Int, Pointer, Int, Pointer, Pointer);
void rotg(const Call&, Pointer, Pointer, Pointer, Pointer);
void rotmg(const Call&, Pointer, Pointer, Pointer, Pointer, Pointer);

// level1_ex.cpp
using IndexEx = void(const Call&, Int n, const void* x, Type, Int incx, Pointer result);
using NormEx = void(const Call&, Int n, const void* x, Type, Int incx, void* result, Type, Type);
IndexEx iamaxEx, iaminEx;
NormEx asumEx, nrm2Ex;
template <Dot dot>
void dotEx(const Call&, Int, const void*, Type, Int, const void*, Type, Int, void*, Type, Type);
template <Move move>
void moveEx(const Call&, Int, const void*, Type, Int, void*, Type, Int);
void axpyEx(const Call&, Int, const void*, Type, const void*, Type, Int, void*, Type, Int, Type);
void scalEx(const Call&, Int, const void*, Type, void*, Type, Int, Type);
void rotEx(const Call&, Int, void*, Type, Int, void*, Type, Int, const void*, const void*, Type,
           Type);

// level2.cpp
using RankOne = void(const Call&, Int, Int, Pointer, Pointer, Int, Pointer, Int, Pointer, Int);
using Triangular = void(const Call&, Fill, Op, Diagonal, Int n, Pointer a, Int lda, Pointer x,
                        Int incx);
using Banded = void(const Call&, Fill, Op, Diagonal, Int n, Int k, Pointer a, Int lda, Pointer x,
                    Int incx);
using Packed = void(const Call&, Fill, Op, Diagonal, Int n, Pointer a, Pointer x, Int incx);
RankOne geru, gerc;
Triangular trmv, trsv;
Banded tbmv, tbsv;
Packed tpmv, tpsv;
void gbmv(const Call&, Op, Int, Int, Int, Int, Pointer, Pointer, Int, Pointer, Int, Pointer,
          Pointer, Int);
void sbmv(const Call&, Fill, Int, Int, Pointer, Pointer, Int, Pointer, Int, Pointer, Pointer, Int);
void spmv(const Call&, Fill, Int, Pointer, Pointer, Pointer, Int, Pointer, Pointer, Int);
void spr(const Call&, Fill, Int, Pointer, Pointer, Int, Pointer);
void spr2(const Call&, Fill, Int, Pointer, Pointer, Int, Pointer, Int, Pointer);
template <Symmetry>
void symv(const Call&, Fill, Int, Pointer, Pointer, Int, Pointer, Int, Pointer, Pointer, Int);
template <Symmetry>
void syr(const Call&, Fill, Int, Pointer, Pointer, Int, Pointer, Int);
template <Symmetry>
void syr2(const Call&, Fill, Int, Pointer, Pointer, Int, Pointer, Int, Pointer, Int);
void tpttr(const Call&, Fill, Int, Pointer, Pointer, Int);
void trttp(const Call&, Fill, Int, Pointer, Int, Pointer);

// general.cpp
void gemv(const Call&, Op, Int, Int, Pointer, Pointer, Int, Pointer, Int, Pointer, Pointer, Int);
void gemvBatched(const Call&, Op, Int, Int, Pointer, Pointer, Int, Pointer, Int, Pointer, Pointer,
                 Int, Int);
void gemvStridedBatched(const Call&, Op, Int, Int, Pointer, Pointer, Int, Int, Pointer, Int, Int,
                        Pointer, Pointer, Int, Int, Int);
void gemm(const Call&, Op, Op, Int, Int, Int, Pointer, Pointer, Int, Pointer, Int, Pointer, Pointer,
          Int);
void gemmBatched(const Call&, Op, Op, Int, Int, Int, Pointer, Pointer, Int, Pointer, Int, Pointer,
                 Pointer, Int, Int);
void gemmStridedBatched(const Call&, Op, Op, Int, Int, Int, Pointer, Pointer, Int, Int, Pointer,
                        Int, Int, Pointer, Pointer, Int, Int, Int);
template <class I>
void gemmGroupedBatched(const Call&, const Op*, const Op*, const I*, const I*, const I*, Pointer,
                        Pointer, const I*, Pointer, const I*, Pointer, Pointer, const I*, Int,
                        const I*);
void typedGemmEx(const Call&, Op, Op, Int, Int, Int, Pointer, const void*, Type, Int, const void*,
                 Type, Int, Pointer, void*, Type, Int);
void gemmEx(const Call&, Op, Op, Int, Int, Int, const void*, const void*, Type, Int, const void*,
            Type, Int, const void*, void*, Type, Int, Compute, cublasGemmAlgo_t);
void gemmBatchedEx(const Call&, Op, Op, Int, Int, Int, const void*, const void* const*, Type, Int,
                   const void* const*, Type, Int, const void*, void* const*, Type, Int, Int,
                   Compute, cublasGemmAlgo_t);
void gemmStridedBatchedEx(const Call&, Op, Op, Int, Int, Int, const void*, const void*, Type, Int,
                          Int, const void*, Type, Int, Int, const void*, void*, Type, Int, Int, Int,
                          Compute, cublasGemmAlgo_t);
void geam(const Call&, Op, Op, Int, Int, Pointer, Pointer, Int, Pointer, Pointer, Int, Pointer,
          Int);
void dgmm(const Call&, Side, Int, Int, Pointer, Int, Pointer, Int, Pointer, Int);

// level3.cpp
template <Symmetry>
void symm(const Call&, Side, Fill, Int, Int, Pointer, Pointer, Int, Pointer, Int, Pointer, Pointer,
          Int);
template <Symmetry>
void syrk(const Call&, Fill, Op, Int, Int, Pointer, Pointer, Int, Pointer, Pointer, Int);
template <Symmetry>
void syr2k(const Call&, Fill, Op, Int, Int, Pointer, Pointer, Int, Pointer, Int, Pointer, Pointer,
           Int);
template <Symmetry>
void syrkx(const Call&, Fill, Op, Int, Int, Pointer, Pointer, Int, Pointer, Int, Pointer, Pointer,
           Int);
void trmm(const Call&, Side, Fill, Op, Diagonal, Int, Int, Pointer, Pointer, Int, Pointer, Int,
          Pointer, Int);
void trsm(const Call&, Side, Fill, Op, Diagonal, Int, Int, Pointer, Pointer, Int, Pointer, Int);
void trsmBatched(const Call&, Side, Fill, Op, Diagonal, Int, Int, Pointer, Pointer, Int, Pointer,
                 Int, Int);

// solvers.cpp
void getrfBatched(const Call&, Int, Pointer, Int, int*, int*, Int);
void getrsBatched(const Call&, Op, Int, Int, Pointer, Int, const int*, Pointer, Int, int*, Int);
void getriBatched(const Call&, Int, Pointer, Int, const int*, Pointer, Int, int*, Int);
void matinvBatched(const Call&, Int, Pointer, Int, Pointer, Int, int*, Int);
void geqrfBatched(const Call&, Int, Int, Pointer, Int, Pointer, int*, Int);
void gelsBatched(const Call&, Op, Int, Int, Int, Pointer, Int, Pointer, Int, int*, int*, Int);

}  // namespace lockstep::libs::blas
