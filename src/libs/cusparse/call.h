// What cuSPARSE's descriptors hold, and a call in progress.
#pragma once

#include <cusparse.h>

#include <optional>

#include "libs/common/job.h"
#include "libs/common/scalar.h"

struct cusparseContext {
  cudaStream_t stream = nullptr;
  cusparsePointerMode_t mode = CUSPARSE_POINTER_MODE_HOST;
};

namespace lockstep::libs::sparse {

using Op = cusparseOperation_t;

struct Batch {
  Int count = 1, stride = 0;
};

/// A vector is one column.
struct Dense {
  Int rows, columns, ld;
  Pointer values;
  cusparseOrder_t order = CUSPARSE_ORDER_COL;
  Batch batch;

  Matrix find(const Reach& reach, const char* name, Use use, Int item = 0) const;
};

/// The major axis is that of the rows, but in CSC that of the columns. `majors` are its offsets, or
/// in COO its indices. A vector is one row of COO without `majors`. A null array is left out.
struct Sparse {
  cusparseFormat_t format;
  Int rows, columns, count;
  Pointer majors, minors, values;
  cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
  std::array<int, 2> attributes = {};  ///< By cusparseSpMatAttribute_t.
  Batch batch;
  Int majorStride = 0;

  bool isByColumns() const { return format == CUSPARSE_FORMAT_CSC; }
  Int majorCount() const { return isByColumns() ? columns : rows; }
  Int minorCount() const { return isByColumns() ? rows : columns; }
};

/// The rows and columns of op(matrix).
std::pair<Int, Int> shapeOf(Op op, const auto& matrix) {
  if (op == CUSPARSE_OPERATION_NON_TRANSPOSE) return {matrix.rows, matrix.columns};
  return {matrix.columns, matrix.rows};
}
Matrix transformed(Op op, const Matrix& matrix);

constexpr int workspaceFor(Int entries) { return static_cast<int>(4 + entries / 256); }

class Call : public JobCall {
 public:
  Call(Signature signature, cusparseHandle_t context);
  Call(Signature signature, NoHandle, const cusparseContext& context = {});

  Pointer indicesAt(const void* place, cusparseIndexType_t type) const;
  Batch batchOf(int count, Int stride) const;
  /// Each checks a new descriptor. The older interface has none, and fewer rules.
  void expectSizes(const Sparse& matrix) const;
  Dense describe(const Dense& matrix) const;
  Sparse describe(const Sparse& matrix) const;
  /// For a descriptor that may get its arrays late.
  void expectArrays(const Sparse& matrix) const;
  void expectEarlierStep(bool wasTaken) const;
  Scalar scalar(const char* name, Pointer at) const;

  /// A call that issues nothing, and gives the size of the workspace if that is asked for.
  Call only(size_t* bytes = nullptr) const;
  bool isInEarnest() const { return !onlyChecks_; }
  /// For a routine that has a workspace, whose size depends on that many entries.
  void issueWith(const void* buffer, Int entries, JobPlan plan, abi::Work onGpu = {}) const;
  /// For a job that gives one number, where the pointer mode says.
  void issueFor(Pointer result, const void* buffer, Int entries,
                std::function<std::function<Number()>(const Reach&)> plan) const;

 private:
  bool hasDeviceScalars_;
  bool onlyChecks_ = false;
  size_t* bytes_ = nullptr;
};

}  // namespace lockstep::libs::sparse

struct cusparseSpMatDescr : lockstep::libs::sparse::Sparse {};
struct cusparseSpVecDescr : lockstep::libs::sparse::Sparse {};
struct cusparseDnMatDescr : lockstep::libs::sparse::Dense {};
struct cusparseDnVecDescr : lockstep::libs::sparse::Dense {};

struct cusparseMatDescr {
  cusparseMatrixType_t type;
  cusparseFillMode_t fill;
  cusparseDiagType_t diagonal;
  cusparseIndexBase_t base;
};
