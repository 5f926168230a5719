// Products in which two of the three matrices are dense.
#include "libs/cusparse/formats.h"
#include "libs/cusparse/routines.h"
#include "support/language.h"

namespace lockstep::libs::sparse {
namespace {

bool areKnownTypes(cudaDataType a, cudaDataType b, cudaDataType c, cudaDataType compute) {
  const auto isNarrow = [](cudaDataType type) { return bytesOf(realTypeOf(type)) <= 2; };
  return (a == b || a == realTypeOf(b) || (a == CUDA_R_32F && b == CUDA_R_64F)) &&
         (b == c || isNarrow(b)) && (compute == c || (isNarrow(c) && compute == workingTypeOf(c)));
}

/// The matrix itself if it has this type and order, and else a copy that has.
Matrix arranged(const Matrix& matrix, cudaDataType type, bool byRows, std::optional<Buffer>& copy) {
  if (byRows) return arranged(matrix.transposed(), type, false, copy).transposed();
  if (matrix.type == type && matrix.rowStride == 1 && !matrix.isConjugated) return matrix;
  return copy.emplace(type, matrix);
}

template <class T, int kOrder>
auto mapped(const Matrix& matrix) {
  using Map =
      Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, kOrder>, 0, Eigen::OuterStride<>>;
  return Map(matrix.as<T>(), matrix.rows, matrix.columns,
             kOrder == Eigen::RowMajor ? matrix.rowStride : matrix.columnStride);
}

/// C = alpha op(A) B + beta C, where B and C have a working type and this order.
template <class T, int kOrder>
void accumulate(const Crew& crew, Op op, T alpha, const Stored& a, const Matrix& b, T beta,
                const Matrix& c) {
  const auto right = mapped<T, kOrder>(b);
  auto result = mapped<T, kOrder>(c);
  const auto scale = [&](auto part) { beta == T() ? void(part.setZero()) : void(part *= beta); };
  const Op alongRows =
      a.shape.isByColumns() ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE;
  if (a.shape.format == CUSPARSE_FORMAT_COO || op != alongRows) {
    Entries entries = a.entries(c.type);
    entries.apply(op);
    scale(result);
    for (Int i = 0; i < entries.count(); ++i)
      result.row(entries.rows[i]) +=
          alpha * entries.values.as<T>()[i] * right.row(entries.columns[i]);
    return;
  }
  const Rows rows = a.compressed(c.type);
  const int* offsets = rows.offsets.as<int>();
  shareRange(crew, c.rows, (a.shape.count / (c.rows + 1) + 1) * c.columns, [&](Int begin, Int end) {
    a.checkMinors(rows.columns, offsets[begin], offsets[end]);
    const Eigen::Map<const Rows::Owned<T>> left(end - begin, b.rows, offsets[end] - offsets[begin],
                                                offsets + begin, rows.columns.as<int>(),
                                                rows.values.as<T>());
    auto part = result.middleRows(begin, end - begin);
    scale(part);
    // Eigen's operator would multiply each entry by alpha, and not each sum.
    Eigen::internal::sparse_time_dense_product(left, right, part, alpha);
  });
}

void multiplyItem(const Crew& crew, Op op, Number alpha, const Stored& a, const Matrix& b,
                  Number beta, const Matrix& c, cudaDataType type) {
  const bool byRows = c.columns > 1 && c.columnStride == 1;
  std::optional<Buffer> bCopy, cCopy;
  const Matrix right = arranged(b, type, byRows, bCopy), result = arranged(c, type, byRows, cCopy);
  withWorkingType(type, [&]<class T>(T) {
    const auto run = byRows ? accumulate<T, Eigen::RowMajor> : accumulate<T, Eigen::ColMajor>;
    run(crew, op, narrowed<T>(alpha), a, right, narrowed<T>(beta), result);
  });
  if (cCopy) convert(result, c);
}

void expectProduct(const Call& call, const Terms& terms, const auto& a, const Dense& b,
                   const auto& c) {
  call.expectValid(static_cast<unsigned>(terms.opA) <= CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE,
                   "opA");
  call.expectValid(static_cast<unsigned>(terms.opB) <= CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE,
                   "opB");
  const auto [m, k] = shapeOf(terms.opA, a);
  call.expectFit(c.rows == m && shapeOf(terms.opB, b) == std::pair(k, c.columns) &&
                 a.batch.count == c.batch.count && b.batch.count == c.batch.count);
  call.expectTypes(areKnownTypes(a.values.type, b.values.type, c.values.type, terms.type));
}

Job inTurn(std::vector<Job> jobs) {
  return [jobs = std::move(jobs)](const Crew& crew) {
    for (const Job& job : jobs) job(crew);
  };
}

}  // namespace

void multiply(const Call& call, const Terms& terms, const Sparse& a, const Dense& b,
              const Dense& c) {
  expectProduct(call, terms, a, b, c);
  call.expectArrays(a);
  const Scalar alpha = call.scalar("alpha", {terms.alpha, terms.type}),
               beta = call.scalar("beta", {terms.beta, terms.type});
  const auto plan = [=](const Reach& reach) {
    std::vector<Job> items(c.batch.count);
    for (Int item = 0; item < c.batch.count; ++item) {
      items[item] = [terms, alpha = alpha.read(reach),
                     left = Stored(reach, a, Use::Read, Use::Read, item),
                     right = transformed(terms.opB, b.find(reach, "b", Use::Read, item)),
                     result = c.find(reach, "c", beta.useOfScaled(reach), item),
                     beta = beta.read(reach)](const Crew& crew) {
        multiplyItem(crew, terms.opA, alpha, left, right, beta, result, workingTypeOf(terms.type));
      };
    }
    return inTurn(std::move(items));
  };
  call.issueWith(terms.buffer, a.count, plan,
                 workOf(1. * a.count * c.columns * c.batch.count, terms.type));
}

void sampleProduct(const Call& call, const Terms& terms, const Dense& a, const Dense& b,
                   const Sparse& c) {
  expectProduct(call, terms, a, b, c);
  call.expectArrays(c);
  call.expectSupport(c.format == CUSPARSE_FORMAT_CSR, N_("it takes only the CSR format"));
  const Scalar alpha = call.scalar("alpha", {terms.alpha, terms.type}),
               beta = call.scalar("beta", {terms.beta, terms.type});
  const cudaDataType type = workingTypeOf(terms.type);
  const auto plan = [=](const Reach& reach) {
    std::vector<Job> items(c.batch.count);
    for (Int item = 0; item < c.batch.count; ++item) {
      items[item] = [type, alpha = alpha.read(reach),
                     left = transformed(terms.opA, a.find(reach, "a", Use::Read, item)),
                     right = transformed(terms.opB, b.find(reach, "b", Use::Read, item)),
                     result = Stored(reach, c, Use::Read, beta.useOfScaled(reach), item),
                     beta = beta.read(reach)](const Crew& crew) {
        const Entries entries = result.entries(type);
        const Buffer rows(type, left.transposed()), columns(type, right);
        withWorkingType(type, [&]<class T>(T) {
          const auto x = mapped<T, Eigen::ColMajor>(rows), y = mapped<T, Eigen::ColMajor>(columns);
          shareItems(crew, entries.count(), rows.rows, [&](Int i) {
            T& value = entries.values.as<T>()[i];
            value = narrowed<T>(alpha) *
                        x.col(entries.rows[i]).cwiseProduct(y.col(entries.columns[i])).sum() +
                    (beta == 0. ? T() : narrowed<T>(beta) * value);
          });
        });
        convert(entries.values, result.values);
      };
    }
    return inTurn(std::move(items));
  };
  call.issueWith(terms.buffer, c.count, plan,
                 workOf(1. * c.count * shapeOf(terms.opA, a).second * c.batch.count, terms.type));
}

}  // namespace lockstep::libs::sparse
