// Triangular systems, and the incomplete factorisations that give them.
#include "libs/cusparse/formats.h"
#include "libs/cusparse/routines.h"

namespace lockstep::libs::sparse {
namespace {

bool isLower(const Sparse& a, Op op) {
  return (a.attributes[CUSPARSE_SPMAT_FILL_MODE] == CUSPARSE_FILL_MODE_LOWER) ==
         (op == CUSPARSE_OPERATION_NON_TRANSPOSE);
}

/// The triangle of op(A) that counts, with a whole diagonal.
Rows triangleOf(const Stored& a, Op op) {
  Entries all = a.entries(a.values.type);
  all.apply(op);
  const bool lower = isLower(a.shape, op),
             isUnit = a.shape.attributes[CUSPARSE_SPMAT_DIAG_TYPE] == CUSPARSE_DIAG_TYPE_UNIT;
  Entries triangle = {all.rowCount,
                      all.columnCount,
                      {},
                      {},
                      Buffer(all.values.type, all.count() + all.rowCount, 1)};
  withWorkingType(all.values.type, [&]<class T>(T) {
    const auto append = [&](int row, int column, T value) {
      triangle.values.as<T>()[triangle.count()] = value;
      triangle.rows.push_back(row);
      triangle.columns.push_back(column);
    };
    for (int i = 0; i < all.rowCount; ++i) append(i, i, T(isUnit));
    for (Int i = 0; i < all.count(); ++i) {
      const int row = all.rows[i], column = all.columns[i];
      if (row == column ? !isUnit : lower == (column < row))
        append(row, column, all.values.as<T>()[i]);
    }
  });
  return Rows(triangle);
}

/// Factors in place and without fill-in, row by row. Gives the first zero pivot, or -1. The columns
/// of each row are sorted. Without `values`, only a missing pivot is zero.
template <class T>
int factorRows(const Rows& matrix, T* values, bool isCholesky) {
  const int *offsets = matrix.offsets.as<int>(), *columns = matrix.columns.as<int>();
  Indices diagonal(matrix.rowCount, -1), inThisRow(matrix.rowCount, -1);
  for (int row = 0; row < matrix.rowCount; ++row) {
    const int begin = offsets[row], end = offsets[row + 1];
    for (int i = begin; i < end; ++i) inThisRow[columns[i]] = i;
    if (inThisRow[row] < begin) return row;
    diagonal[row] = inThisRow[row];
    if (values == nullptr) continue;
    T& pivot = values[diagonal[row]];
    for (int i = begin; i < end && columns[i] < row; ++i) {
      const int above = columns[i];
      const auto subtract = [&](int from, int to, auto change) {
        for (int j = from; j < to; ++j) {
          if (const int own = inThisRow[columns[j]]; own >= begin) change(values[own], values[j]);
        }
      };
      if (isCholesky)
        subtract(offsets[above], diagonal[above],
                 [&](T own, T other) { values[i] -= own * Eigen::numext::conj(other); });
      values[i] /= values[diagonal[above]];
      if (isCholesky)
        pivot -= std::norm(values[i]);
      else
        subtract(diagonal[above] + 1, offsets[above + 1],
                 [&](T& own, T other) { own -= values[i] * other; });
    }
    if (isCholesky ? std::real(pivot) <= 0 : pivot == T()) return row;
    if (isCholesky) pivot = std::sqrt(std::real(pivot));
  }
  return -1;
}

}  // namespace

void analyse(const Call& call, const Terms& terms, const Sparse& a, Steps& steps) {
  call.expectFit(a.rows == a.columns);
  call.expectArrays(a);
  call.expectTypes(a.values.type == terms.type && workingTypeOf(terms.type) == terms.type);
  const auto triangle = std::make_shared<Rows>();
  call.issueWith(terms.buffer, a.count, [=](const Reach& reach) -> Job {
    return
        [=, matrix = Stored(reach, a)](const Crew&) { *triangle = triangleOf(matrix, terms.opA); };
  });
  if (!call.isInEarnest()) return;
  call.wait();
  steps.result = triangle;
}

void solve(const Call& call, const Terms& terms, const Sparse& a, const Dense& b, const Dense& c,
           const Steps& steps) {
  const std::shared_ptr<const Rows> triangle = steps.result;
  call.expectEarlierStep(triangle != nullptr && triangle->values.type == terms.type);
  call.expectFit(c.rows == triangle->rowCount &&
                 shapeOf(terms.opB, b) == std::pair(c.rows, c.columns));
  call.expectTypes(b.values.type == terms.type && c.values.type == terms.type);
  const auto plan =
      [=, alpha = call.scalar("alpha", {terms.alpha, terms.type})](const Reach& reach) -> Job {
    return [=, alpha = alpha.read(reach),
            right = transformed(terms.opB, b.find(reach, "b", Use::Read)),
            result = c.find(reach, "c", Use::Write)](const Crew& crew) {
      const Buffer x(terms.type, right);
      withWorkingType(x.type, [&]<class T>(T) {
        const auto matrix = triangle->view<T>();
        shareItems(crew, x.columns, a.count, [&](Int index) {
          Eigen::Map<Eigen::VectorX<T>> column(x.column(index).as<T>(), x.rows);
          column *= narrowed<T>(alpha);
          isLower(a, terms.opA)
              ? matrix.template triangularView<Eigen::Lower>().solveInPlace(column)
              : matrix.template triangularView<Eigen::Upper>().solveInPlace(column);
        });
      });
      convert(x, result);
    };
  };
  call.issue(plan, workOf(1. * a.count * c.columns, terms.type));
}

void factor(const Call& call, const Sparse& a, const Incomplete& info, const void* buffer) {
  call.expectSizes(a);
  call.issueWith(buffer, a.count, [=](const Reach& reach) -> Job {
    return [=, matrix = Stored(reach, a, Use::Read, Use::Update)](const Crew&) {
      const Rows rows = matrix.checkedRows(a.values.type);
      withWorkingType(a.values.type, [&]<class T>(T) {
        const int row = factorRows(rows, matrix.values.as<T>(), info.isCholesky);
        *info.zeroPivot = row < 0 ? row : row + a.base;
      });
    };
  });
}

void tellZeroPivot(const Call& call, const Incomplete& info, int* position) {
  call.expectValid(position != nullptr, "position");
  call.wait();
  if (isOnlyOnDevice(position))
    driver::load().cuMemcpyHtoD(reinterpret_cast<CUdeviceptr>(position), info.zeroPivot.get(),
                                sizeof(int));
  else
    *position = *info.zeroPivot;
  require(*info.zeroPivot < 0, CUSPARSE_STATUS_ZERO_PIVOT);
}

}  // namespace lockstep::libs::sparse
