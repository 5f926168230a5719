// LU, Cholesky and QR, and the systems that they solve.
#include <numeric>

#include "libs/cusolver/lapack.h"
#include "libs/cusolver/routines.h"
#include "support/language.h"

namespace lockstep::libs::solver {
namespace {

/// LAPACK has no such routine.
int factorWithoutPivots(const Matrix& matrix) {
  int info = 0;
  withWorkingType(matrix.type, [&]<class T>(T) {
    for (Int k = 0; k < std::min(matrix.rows, matrix.columns); ++k) {
      T* pivots = matrix.column(k).as<T>();
      if (pivots[k] == T() && info == 0) info = k + 1;
      if (pivots[k] == T()) continue;
      for (Int row = k + 1; row < matrix.rows; ++row) pivots[row] /= pivots[k];
      for (Int column = k + 1; column < matrix.columns; ++column) {
        T* target = matrix.column(column).as<T>();
        for (Int row = k + 1; row < matrix.rows; ++row) target[row] -= pivots[row] * target[k];
      }
    }
  });
  return info;
}

void expectRows(const Buffer& pivots) {
  for (Int i = 0; i < pivots.rows; ++i) {
    if (const int row = pivots.as<int>()[i]; row < 1 || row > pivots.rows) {
      throw abi::Misuse(abi::Misuse::Kind::Index,
                        tr("element {0} of `{1}` is {2}, but must be from {3} to {4}", i, "ipiv",
                           row, 1, pivots.rows),
                        tr("pass the pivots that getrf gave for this matrix"));
    }
  }
}

/// A routine that changes a triangle in place.
Problem onTriangle(Fill uplo, Int n, Pointer a, Int lda, const std::function<int(Place)>& change) {
  return {a.type,
          {{"uplo", isOneOfTwo(uplo)}, {"n", isSize(n)}, {"lda", holds(lda, n)}},
          n,
          1. * n * n * n / 6,
          [=](const Item& item) -> Solver {
            return [=, place = item.find(triangleAt("a", a, uplo, n, lda), Use::Update)] {
              return change(place);
            };
          }};
}

/// The reflectors of a QR factorisation, which lie below the diagonal.
Array reflectorsAt(Pointer a, Int rows, Int count, Int lda) {
  Array array = matrixAt("a", a, rows, count, lda);
  array.above = -1;
  return array;
}

/// A system whose A and B stay as they are. `solve` gets copies, and leaves X in the second.
Problem onCopies(Int m, Int n, Int nrhs, Pointer a, Int lda, Pointer b, Int ldb, Pointer x, Int ldx,
                 Array pivots, const std::function<int(Place, Place, Place pivots)>& solve) {
  return {a.type,
          {{"m", isSize(m)},
           {"n", isSize(n) && n <= m},
           {"nrhs", isSize(nrhs)},
           {"lda", holds(lda, m)},
           {"ldb", holds(ldb, m)},
           {"ldx", holds(ldx, n)}},
          m + n,
          1. * m * n * (n / 3. + nrhs),
          [=](const Item& item) -> Solver {
            return [=, left = item.find(matrixAt("a", a, m, n, lda), Use::Read),
                    right = item.find(matrixAt("b", b, m, nrhs, ldb), Use::Read),
                    rows = item.find(pivots, Use::Write),
                    result = item.find(matrixAt("x", x, n, nrhs, ldx), Use::Write)] {
              const Buffer factors(a.type, left), solution(a.type, right);
              const int info = solve({factors}, {solution}, rows);
              convert(solution, result);
              return info;
            };
          }};
}

}  // namespace

Problem getrf(Int m, Int n, Pointer a, Int lda, Pointer ipiv) {
  const Int steps = std::min(m, n);
  return {a.type,
          {{"m", isSize(m)}, {"n", isSize(n)}, {"lda", holds(lda, m)}},
          m + n,
          1. * m * n * steps / 3,
          [=](const Item& item) -> Solver {
            const Place matrix = item.find(matrixAt("a", a, m, n, lda), Use::Update);
            if (ipiv.address == nullptr) return [=] { return factorWithoutPivots(matrix); };
            return [=, pivots = item.find(columnAt("ipiv", ipiv, steps), Use::Write)] {
              const Buffer rows(CUDA_R_32I, steps, 1);
              const int info = LAPACK(a.type, getrf, m, n, matrix, lda, Place{rows});
              convert(rows, pivots);
              return info;
            };
          }};
}

Problem getrs(Op trans, Int n, Int nrhs, Pointer a, Int lda, Pointer ipiv, Pointer b, Int ldb) {
  return {a.type,
          {{"trans", static_cast<unsigned>(trans) <= CUBLAS_OP_C},
           {"n", isSize(n)},
           {"nrhs", isSize(nrhs)},
           {"lda", holds(lda, n)},
           {"bType", b.type == a.type},
           {"ldb", holds(ldb, n)}},
          0,
          1. * n * n * nrhs,
          [=](const Item& item) -> Solver {
            const Buffer rows(CUDA_R_32I, n, 1);
            std::iota(rows.as<int>(), rows.as<int>() + n, 1);
            if (ipiv.address != nullptr)
              convert(item.find(columnAt("ipiv", ipiv, n), Use::Read), rows);
            expectRows(rows);
            return [=, factors = item.find(matrixAt("a", a, n, n, lda), Use::Read),
                    x = item.find(matrixAt("b", b, n, nrhs, ldb), Use::Update)] {
              return LAPACK(a.type, getrs, letterOf(trans), n, nrhs, factors, lda, Place{rows}, x,
                            ldb);
            };
          }};
}

Problem potrf(Fill uplo, Int n, Pointer a, Int lda) {
  return onTriangle(uplo, n, a, lda, [=](Place matrix) {
    return LAPACK(a.type, potrf, letterOf(uplo), n, matrix, lda);
  });
}

Problem potri(Fill uplo, Int n, Pointer a, Int lda) {
  return onTriangle(uplo, n, a, lda, [=](Place matrix) {
    return LAPACK(a.type, potri, letterOf(uplo), n, matrix, lda);
  });
}

Problem trtri(Fill uplo, cublasDiagType_t diag, Int n, Pointer a, Int lda) {
  Problem problem = onTriangle(uplo, n, a, lda, [=](Place matrix) {
    for (Int i = 0; i < n && diag == CUBLAS_DIAG_UNIT; ++i) store(matrix.at(i, i), a.type, 1);
    return LAPACK(a.type, trtri, letterOf(uplo), "NU"[diag], n, matrix, lda);
  });
  problem.rules.push_back({"diag", isOneOfTwo(diag)});
  return problem;
}

Problem potrs(Fill uplo, Int n, Int nrhs, Pointer a, Int lda, Pointer b, Int ldb) {
  return {.type = a.type,
          .rules = {{"uplo", isOneOfTwo(uplo)},
                    {"n", isSize(n)},
                    {"nrhs", a.isList ? nrhs == 1 : isSize(nrhs)},
                    {"lda", holds(lda, n)},
                    {"bType", b.type == a.type},
                    {"ldb", holds(ldb, n)}},
          .products = 1. * n * n * nrhs,
          .plan = [=](const Item& item) -> Solver {
            return [=, factor = item.find(triangleAt("a", a, uplo, n, lda), Use::Read),
                    x = item.find(matrixAt("b", b, n, nrhs, ldb), Use::Update)] {
              return LAPACK(a.type, potrs, letterOf(uplo), n, nrhs, factor, lda, x, ldb);
            };
          },
          .sharesInfo = true};
}

Problem geqrf(Int m, Int n, Pointer a, Int lda, Pointer tau) {
  const Int steps = std::min(m, n);
  return {
      a.type,
      {{"m", isSize(m)}, {"n", isSize(n)}, {"lda", holds(lda, m)}, {"tauType", tau.type == a.type}},
      m + n,
      2. * m * n * steps / 3,
      [=](const Item& item) -> Solver {
        return [=, matrix = item.find(matrixAt("a", a, m, n, lda), Use::Update),
                scales = item.find(columnAt("tau", tau, steps), Use::Write)] {
          return LAPACK(a.type, geqrf, m, n, matrix, lda, scales);
        };
      }};
}

Problem orgqr(Int m, Int n, Int k, Pointer a, Int lda, Pointer tau) {
  return {a.type,
          {{"m", isSize(m)},
           {"n", isSize(n) && n <= m},
           {"k", isSize(k) && k <= n},
           {"lda", holds(lda, m)}},
          n,
          2. * m * n * k / 3,
          [=](const Item& item) -> Solver {
            item.find(reflectorsAt(a, m, k, lda), Use::Read);
            return [=, q = item.find(matrixAt("a", a, m, n, lda), Use::Write),
                    scales = item.find(columnAt("tau", tau, k), Use::Read)] {
              return LAPACK_AS(a.type, orgqr, ungqr, m, n, k, q, lda, scales);
            };
          }};
}

Problem ormqr(cublasSideMode_t side, Op trans, Int m, Int n, Int k, Pointer a, Int lda, Pointer tau,
              Pointer c, Int ldc) {
  const Int order = side == CUBLAS_SIDE_LEFT ? m : n;
  const Op adjoint = isComplex(a.type) ? CUBLAS_OP_C : CUBLAS_OP_T;
  return {a.type,
          {{"side", isOneOfTwo(side)},
           {"trans", trans == CUBLAS_OP_N || trans == adjoint},
           {"m", isSize(m)},
           {"n", isSize(n)},
           {"k", isSize(k) && k <= order},
           {"lda", holds(lda, order)},
           {"ldc", holds(ldc, m)}},
          k,
          1. * m * n * k,
          [=](const Item& item) -> Solver {
            return [=, q = item.find(matrixAt("a", a, order, k, lda), Use::Read),
                    scales = item.find(columnAt("tau", tau, k), Use::Read),
                    target = item.find(matrixAt("c", c, m, n, ldc), Use::Update)] {
              // LAPACK writes to the diagonal for a while, and another stream may be reading it.
              const Buffer copy(a.type, q);
              return LAPACK_AS(
                  a.type, ormqr, unmqr, "LR" [side], letterOf(trans), m, n, k, Place { copy },
                  copy.columnStride, scales, target, ldc);
            };
          }};
}

Problem gesv(Int n, Int nrhs, Pointer a, Int lda, Pointer ipiv, Pointer b, Int ldb, Pointer x,
             Int ldx) {
  return onCopies(n, n, nrhs, a, lda, b, ldb, x, ldx, columnAt("ipiv", ipiv, ipiv.address ? n : 0),
                  [=](Place left, Place right, Place pivots) {
                    const Buffer rows(CUDA_R_32I, n, 1);
                    const int info = LAPACK(a.type, gesv, n, nrhs, left, left.columnStride,
                                            Place{rows}, right, right.columnStride);
                    convert(rows, pivots);
                    return info;
                  });
}

Problem gels(Int m, Int n, Int nrhs, Pointer a, Int lda, Pointer b, Int ldb, Pointer x, Int ldx) {
  return onCopies(m, n, nrhs, a, lda, b, ldb, x, ldx, {.rows = 0},
                  [=](Place left, Place right, Place) {
                    return LAPACK(a.type, gels, 'N', m, n, nrhs, left, left.columnStride, right,
                                  right.columnStride);
                  });
}

}  // namespace lockstep::libs::solver
