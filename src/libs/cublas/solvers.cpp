// LU and QR for batches of small matrices, on OpenBLAS's LAPACK. Each matrix is one piece of work.
#include <numeric>

#include "libs/cublas/openblas.h"
#include "libs/cublas/product.h"
#include "libs/cublas/routines.h"
#include "support/language.h"

namespace lockstep::libs::blas {
namespace {

constexpr Int kLargestInverse = 32;

Stages forEachItem(Int count, std::function<void(uint64_t)> work) {
  return {{static_cast<uint64_t>(count), std::move(work)}};
}

int* integersAt(const Reach& reach, const char* name, const int* integers, Int count, Use use) {
  return reinterpret_cast<int*>(reach.find(vectorAt(name, integers, count), use));
}

/// Null if the program has none.
int* pivotsAt(const Reach& reach, const int* pivots, Int count, Use use) {
  return pivots != nullptr ? integersAt(reach, "PivotArray", pivots, count, use) : nullptr;
}

/// For the calls that tell the host which argument is wrong.
void checkFor(const Call& call, int* info, std::initializer_list<Rule> rules) {
  call.expectOnHost("info", info);
  const Rule* broken = std::ranges::find(rules, false, &Rule::isMet);
  *info = broken != rules.end() ? -broken->position : 0;
  require(*info == 0, kInvalid);
}

/// Counts from one, and is zero if there is none.
int firstZeroOnDiagonal(const Matrix& a) {
  for (Int i = 0; i < a.columns; ++i) {
    if (load(a.at(i, i), a.type) == 0.) return i + 1;
  }
  return 0;
}

void factorise(const Matrix& a, int* pivots) {
  const Int n = a.rows;
  if (pivots != nullptr) return void(compute(kGetrf, a.type, {n, n, a, a.columnStride, pivots, 0}));
  // LAPACK has no LU without pivoting.
  for (Int i = 0; i + 1 < n; ++i) {
    const Number pivot = load(a.at(i, i), a.type);
    const Matrix below = a.block(i + 1, i, n, 1);
    if (pivot != 0.) scale(1. / pivot, below);
    multiplyAdd(-1, below, a.block(i, i + 1, 1, n), 1, a.block(i + 1, i + 1, n, n));
  }
}

void solve(Op op, const Matrix& factors, const int* pivots, const Matrix& b) {
  const Int n = factors.rows;
  std::vector<int> rows(n);
  pivots != nullptr ? void(std::copy_n(pivots, n, rows.begin()))
                    : std::iota(rows.begin(), rows.end(), 1);
  for (const int row : rows) {
    if (row < 1 || row > n) throw UserError(tr("a pivot names row {0} of {1}", row, n));
  }
  compute(kGetrs, b.type,
          {op, n, b.columns, factors, factors.columnStride, rows.data(), b, b.columnStride, 0});
}

void invert(const Matrix& factors, const int* pivots, const Matrix& inverse) {
  const Buffer result(inverse.type, inverse.rows, inverse.columns);
  for (Int i = 0; i < result.rows; ++i) store(result.at(i, i), result.type, 1);
  solve(CUBLAS_OP_N, factors, pivots, result);
  convert(result, inverse);
}

void reflect(const Matrix& a, const Matrix& tau) {
  const Buffer work(a.type, a.columns, 1);
  compute(kGeqr2, a.type, {a.rows, a.columns, a, a.columnStride, tau, work, 0});
}

}  // namespace

void getrfBatched(const Call& call, Int n, Pointer a, Int lda, int* pivots, int* info, Int count) {
  check("?BATCHED_GETRF ", a.type, {{-1, n >= 0}, {-3, holds(lda, n)}, {-6, count >= 0}});
  if (n == 0) return;
  call.issue([=](const Reach& reach) {
    const Batch matrices(reach, {"A", a, n, n, lda}, count, Use::Update);
    int* const rows = pivotsAt(reach, pivots, n * count, Use::Write);
    int* const zeros = integersAt(reach, "infoArray", info, count, Use::Write);
    return forEachItem(count, [=](Int i) {
      factorise(matrices[i], rows != nullptr ? rows + i * n : nullptr);
      zeros[i] = firstZeroOnDiagonal(matrices[i]);
    });
  });
}

void getrsBatched(const Call& call, Op op, Int n, Int nrhs, Pointer a, Int lda, const int* pivots,
                  Pointer b, Int ldb, int* info, Int count) {
  checkFor(call, info,
           {{1, isValid(op)}, {2, n >= 0}, {3, nrhs >= 0}, {5, holds(lda, n)}, {8, holds(ldb, n)}});
  if (n == 0 || nrhs == 0) return;
  require(count > 0, CUBLAS_STATUS_EXECUTION_FAILED);
  call.issue([=](const Reach& reach) {
    const Batch factors(reach, {"A", a, n, n, lda}, count, Use::Read);
    const int* const rows = pivotsAt(reach, pivots, n * count, Use::Read);
    const Batch sides(reach, {"B", b, n, nrhs, ldb}, count, Use::Update);
    return forEachItem(count, [=](Int i) {
      solve(op, factors[i], rows != nullptr ? rows + i * n : nullptr, sides[i]);
    });
  });
}

void getriBatched(const Call& call, Int n, Pointer a, Int lda, const int* pivots, Pointer c,
                  Int ldc, int* info, Int count) {
  check("?BATCHED_GETRI ", a.type,
        {{-1, n >= 0}, {-3, holds(lda, n)}, {-6, holds(ldc, n)}, {-8, count >= 0}});
  if (n == 0) return;
  call.issue([=](const Reach& reach) {
    const Batch factors(reach, {"A", a, n, n, lda}, count, Use::Read);
    const int* const rows = pivotsAt(reach, pivots, n * count, Use::Read);
    const Batch inverses(reach, {"C", c, n, n, ldc}, count, Use::Write);
    int* const zeros = integersAt(reach, "infoArray", info, count, Use::Write);
    return forEachItem(count, [=](Int i) {
      zeros[i] = firstZeroOnDiagonal(factors[i]);
      invert(factors[i], rows != nullptr ? rows + i * n : nullptr, inverses[i]);
    });
  });
}

void matinvBatched(const Call& call, Int n, Pointer a, Int lda, Pointer c, Int ldc, int* info,
                   Int count) {
  check("?BATCHED_MATINV ", a.type,
        {{-1, n >= 0}, {-3, holds(lda, n)}, {-5, holds(ldc, n)}, {-7, count >= 0}});
  require(n <= kLargestInverse, kInvalid);
  if (n == 0) return;
  call.issue([=](const Reach& reach) {
    const Batch matrices(reach, {"A", a, n, n, lda}, count, Use::Read);
    const Batch inverses(reach, {"Ainv", c, n, n, ldc}, count, Use::Write);
    int* const zeros = integersAt(reach, "info", info, count, Use::Write);
    return forEachItem(count, [=](Int i) {
      const Buffer factors(a.type, matrices[i]);
      std::array<int, kLargestInverse> rows;
      factorise(factors, rows.data());
      zeros[i] = firstZeroOnDiagonal(factors);
      invert(factors, rows.data(), inverses[i]);
    });
  });
}

void geqrfBatched(const Call& call, Int m, Int n, Pointer a, Int lda, Pointer tau, int* info,
                  Int count) {
  checkFor(call, info, {{1, m >= 0}, {2, n >= 0}, {4, holds(lda, m)}, {7, count >= 0}});
  if (m == 0 || n == 0) return;
  call.issue([=](const Reach& reach) {
    const Batch matrices(reach, {"A", a, m, n, lda}, count, Use::Update);
    const Batch factors(reach, vectorAt("Tau", tau, std::min(m, n)), count, Use::Write);
    return forEachItem(count, [=](Int i) { reflect(matrices[i], factors[i]); });
  });
}

void gelsBatched(const Call& call, Op op, Int m, Int n, Int nrhs, Pointer a, Int lda, Pointer c,
                 Int ldc, int* info, int* deviceInfo, Int count) {
  require(op == CUBLAS_OP_N, kUnsupported);
  checkFor(call, info,
           {{2, m >= 0},
            {3, n >= 0},
            {4, nrhs >= 0},
            {6, holds(lda, m)},
            {8, holds(ldc, m)},
            {11, count >= 0}});
  if (m == 0 || n == 0 || nrhs == 0) return;
  require(m >= n, kUnsupported);
  call.issue([=](const Reach& reach) {
    const Batch matrices(reach, {"A", a, m, n, lda}, count, Use::Update);
    const Batch sides(reach, {"C", c, m, nrhs, ldc}, count, Use::Update);
    int* const zeros = deviceInfo != nullptr
                           ? integersAt(reach, "devInfoArray", deviceInfo, count, Use::Write)
                           : nullptr;
    return forEachItem(count, [=](Int i) {
      const Type type = a.type;
      const Buffer tau(type, n, 1), work(type, nrhs, 1);
      reflect(matrices[i], tau);
      compute(kOrm2r, type,
              {'L', isComplex(type) ? 'C' : 'T', m, nrhs, n, matrices[i], lda, tau, sides[i], ldc,
               work, 0});
      compute(kTrsm, type,
              {'L', 'U', 'N', 'N', n, nrhs, {1, type}, matrices[i], lda, sides[i], ldc});
      if (zeros != nullptr) zeros[i] = firstZeroOnDiagonal(matrices[i]);
    });
  });
}

}  // namespace lockstep::libs::blas
