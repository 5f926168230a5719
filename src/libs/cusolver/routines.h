// Each routine once, for every precision and for both widths of sizes. The names are LAPACK's.
#pragma once

#include "libs/cusolver/call.h"

namespace lockstep::libs::solver {

using Fill = cublasFillMode_t;
using Op = cublasOperation_t;
using Mode = cusolverEigMode_t;

// factors.cpp

/// Without `ipiv` there is no pivoting.
Problem getrf(Int m, Int n, Pointer a, Int lda, Pointer ipiv);
Problem getrs(Op trans, Int n, Int nrhs, Pointer a, Int lda, Pointer ipiv, Pointer b, Int ldb);
Problem potrf(Fill uplo, Int n, Pointer a, Int lda);
Problem potri(Fill uplo, Int n, Pointer a, Int lda);
Problem potrs(Fill uplo, Int n, Int nrhs, Pointer a, Int lda, Pointer b, Int ldb);
Problem trtri(Fill uplo, cublasDiagType_t diag, Int n, Pointer a, Int lda);
Problem geqrf(Int m, Int n, Pointer a, Int lda, Pointer tau);
Problem orgqr(Int m, Int n, Int k, Pointer a, Int lda, Pointer tau);
Problem ormqr(cublasSideMode_t side, Op trans, Int m, Int n, Int k, Pointer a, Int lda, Pointer tau,
              Pointer c, Int ldc);
Problem gesv(Int n, Int nrhs, Pointer a, Int lda, Pointer ipiv, Pointer b, Int ldb, Pointer x,
             Int ldx);
Problem gels(Int m, Int n, Int nrhs, Pointer a, Int lda, Pointer b, Int ldb, Pointer x, Int ldx);

// eigenvalues.cpp

struct Hermitian {
  Mode jobz;
  Fill uplo;
  Int n;
  Pointer a;
  Int lda;
  Pointer w;
};

/// The second matrix of a generalised problem.
struct Metric {
  cusolverEigType_t itype;
  Pointer b;
  Int ldb;
};

struct Selection {
  cusolverEigRange_t range = CUSOLVER_EIG_RANGE_ALL;
  double above = 0, most = 0;
  Int first = 0, last = 0;  ///< From 1.
  Pointer found;            ///< On the host.
};

/// One that the range does not use may be null.
double boundAt(const void* place, cudaDataType type);
Problem syev(const Hermitian& matrix, std::optional<Metric> metric = {},
             const Selection& wanted = {});
Problem geev(Mode jobvl, Mode jobvr, Int n, Pointer a, Int lda, Pointer w, Pointer vr, Int ldvr);

// singular_values.cpp

struct Singular {
  Int m, n;
  Pointer a;
  Int lda;
  Pointer s, u;
  Int ldu;
  Pointer v;  ///< Its adjoint in `gesvd`.
  Int ldv;
};

struct Strides {
  Int a, s, u, v;
};

Problem gesvd(char jobu, char jobvt, const Singular& arrays);
Problem sizesOfGesvd(Int m, Int n, cudaDataType type);
Problem gesvdj(Mode jobz, bool econ, const Singular& arrays);
Problem gesvdjBatched(Mode jobz, const Singular& arrays, Int count);
Problem gesvdr(char jobu, char jobv, Int k, const Singular& arrays);
Problem gesvda(Mode jobz, Int rank, const Singular& arrays, Strides strides, double* residuals,
               Int count);

}  // namespace lockstep::libs::solver
