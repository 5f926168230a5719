#include "libs/cusolver/lapack.h"
#include "libs/cusolver/routines.h"

namespace lockstep::libs::solver {
namespace {

/// Moves the wanted eigenvalues and their vectors to the front, and tells the host how many.
void select(const Selection& wanted, const Matrix& values, const Matrix& vectors) {
  Int found = 0;
  for (Int i = 0; i < values.rows; ++i) {
    const double value = load(values.at(i, 0), values.type).real();
    if (wanted.range == CUSOLVER_EIG_RANGE_I && (i + 1 < wanted.first || i + 1 > wanted.last))
      continue;
    if (wanted.range == CUSOLVER_EIG_RANGE_V && (value <= wanted.above || value > wanted.most))
      continue;
    store(values.at(found, 0), values.type, value);
    convert(vectors.column(i), vectors.column(found++));
  }
  store(const_cast<void*>(wanted.found.address), wanted.found.type, static_cast<double>(found));
}

}  // namespace

double boundAt(const void* place, cudaDataType type) {
  return place != nullptr ? load(place, type).real() : 0;
}

Problem syev(const Hermitian& matrix, std::optional<Metric> metric, const Selection& wanted) {
  const auto [jobz, uplo, n, a, lda, w] = matrix;
  const bool byIndex = wanted.range == CUSOLVER_EIG_RANGE_I,
             byValue = wanted.range == CUSOLVER_EIG_RANGE_V;
  const bool selects = wanted.found.address != nullptr;
  return {
      .type = a.type,
      .rules = {{"itype", !metric || (metric->itype >= 1 && metric->itype <= 3)},
                {"jobz", isOneOfTwo(jobz)},
                {"range", byIndex || byValue || wanted.range == CUSOLVER_EIG_RANGE_ALL},
                {"uplo", isOneOfTwo(uplo)},
                {"n", isSize(n)},
                {"lda", holds(lda, n)},
                {"ldb", !metric || holds(metric->ldb, n)},
                {"vu", !byValue || wanted.above < wanted.most},
                {"il", !byIndex || (wanted.first >= 1 && wanted.first <= std::max<Int>(n, 1))},
                {"iu", !byIndex || (wanted.last >= std::min(wanted.first, n) && wanted.last <= n)},
                {"wType", w.type == realTypeOf(a.type)}},
      .workspace = 2 * n,
      .products = 2. * n * n * n,
      .plan = [=](const Item& item) -> Solver {
        Place vectors = item.find(triangleAt("a", a, uplo, n, lda), Use::Update);
        if (jobz == CUSOLVER_EIG_MODE_VECTOR)
          item.find(matrixAt("a", a, n, n, lda), Use::Write);
        else
          vectors.rows = 0;
        const Place values = item.find(columnAt("w", w, n), Use::Write);
        const Place b =
            metric ? item.find(triangleAt("b", metric->b, uplo, n, metric->ldb), Use::Update)
                   : Place();
        return [=] {
          const char job = letterOf(jobz), fill = letterOf(uplo);
          const int info =
              metric ? LAPACK_AS(a.type, sygvd, hegvd, metric->itype, job, fill, n, vectors, lda, b,
                                 metric->ldb, values)
                     : LAPACK_AS(a.type, syevd, heevd, job, fill, n, vectors, lda, values);
          if (selects) select(wanted, values, vectors);
          return info;
        };
      },
      .writesToHost = selects};
}

Problem geev(Mode jobvl, Mode jobvr, Int n, Pointer a, Int lda, Pointer w, Pointer vr, Int ldvr) {
  const bool hasVectors = jobvr == CUSOLVER_EIG_MODE_VECTOR;
  return {a.type,
          {{"jobvl", jobvl == CUSOLVER_EIG_MODE_NOVECTOR},
           {"jobvr", isOneOfTwo(jobvr)},
           {"n", isSize(n)},
           {"lda", holds(lda, n)},
           {"wType", w.type == a.type || realTypeOf(w.type) == a.type},
           {"vrType", !hasVectors || vr.type == a.type},
           {"ldvr", holds(ldvr, hasVectors ? n : 1)}},
          2 * n,
          10. * n * n * n,
          [=](const Item& item) -> Solver {
            return
                [=, matrix = item.find(matrixAt("a", a, n, n, lda), Use::Update),
                 values = item.find(columnAt("w", w, isComplex(w.type) ? n : 2 * n), Use::Write),
                 vectors = item.find(matrixAt("vr", vr, n, hasVectors ? n : 0, ldvr), Use::Write)] {
                  const char job = letterOf(jobvr);
                  if (isComplex(a.type))
                    return inPrecision(a.type, LAPACKE_cgeev, LAPACKE_zgeev, 'N', job, n, matrix,
                                       lda, values, nullptr, 1, vectors, ldvr);
                  const Buffer parts(a.type, n, 2);
                  const int info =
                      inPrecision(a.type, LAPACKE_sgeev, LAPACKE_dgeev, 'N', job, n, matrix, lda,
                                  Place{parts}, Place{parts.column(1)}, nullptr, 1, vectors, ldvr);
                  // A real array gets all real parts, and then all imaginary ones.
                  convert(parts, isComplex(w.type) ? Matrix{values.data, a.type, n, 2, 2, 1}
                                                   : Matrix{values.data, a.type, n, 2, 1, n});
                  return info;
                };
          }};
}

}  // namespace lockstep::libs::solver
