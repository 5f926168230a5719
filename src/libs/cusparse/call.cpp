#include "libs/cusparse/call.h"

#include "support/language.h"

namespace lockstep::libs::sparse {

Matrix Dense::find(const Reach& reach, const char* name, Use use, Int item) const {
  const bool byRows = order == CUSPARSE_ORDER_ROW;
  return reach.map({.name = name,
                    .at = values,
                    .rows = byRows ? columns : rows,
                    .columns = byRows ? rows : columns,
                    .ld = ld,
                    .origin = item * batch.stride,
                    .isTransposed = byRows},
                   use);
}

Matrix transformed(Op op, const Matrix& matrix) {
  if (op == CUSPARSE_OPERATION_NON_TRANSPOSE) return matrix;
  return op == CUSPARSE_OPERATION_TRANSPOSE ? matrix.transposed() : matrix.adjoint();
}

Call::Call(Signature signature, NoHandle, const cusparseContext& context)
    : JobCall(signature.name, context.stream,
              {CUSPARSE_STATUS_INVALID_VALUE, CUSPARSE_STATUS_NOT_SUPPORTED,
               CUSPARSE_STATUS_EXECUTION_FAILED}),
      hasDeviceScalars_(context.mode == CUSPARSE_POINTER_MODE_DEVICE) {}

Call::Call(Signature signature, cusparseHandle_t context)
    : Call(signature, handle, pointee<CUSPARSE_STATUS_INVALID_VALUE>(context)) {}

Pointer Call::indicesAt(const void* place, cusparseIndexType_t type) const {
  expectSupport(type == CUSPARSE_INDEX_32I || type == CUSPARSE_INDEX_64I,
                N_("indices must have 32 or 64 bits"));
  return {place, type == CUSPARSE_INDEX_64I ? CUDA_R_64I : CUDA_R_32I};
}

Batch Call::batchOf(int count, Int stride) const {
  expectValid(count > 0, "count");
  expectValid(stride >= 0, "stride");
  return {count, stride};
}

Dense Call::describe(const Dense& matrix) const {
  expectValid(matrix.rows >= 0, "rows");
  expectValid(matrix.columns >= 0, "columns");
  expectValid(matrix.order == CUSPARSE_ORDER_COL || matrix.order == CUSPARSE_ORDER_ROW, "order");
  expectValid(matrix.ld >= (matrix.order == CUSPARSE_ORDER_ROW ? matrix.columns : matrix.rows),
              "ld");
  expectValid(bytesOf(matrix.values.type) != 0, "type");
  return matrix;
}

void Call::expectSizes(const Sparse& matrix) const {
  expectValid(matrix.rows >= 0, "rows");
  expectValid(matrix.columns >= 0, "columns");
  expectValid(matrix.count >= 0, "nnz");
  expectValid(static_cast<unsigned>(matrix.base) <= CUSPARSE_INDEX_BASE_ONE, "base");
  expectValid(bytesOf(matrix.values.type) != 0, "type");
  expectSupport(std::max({matrix.rows, matrix.columns, matrix.count}) < INT_MAX,
                N_("the CPU device takes sparse matrices with sizes below 2^31"));
}

Sparse Call::describe(const Sparse& matrix) const {
  expectSizes(matrix);
  expectValid(matrix.count <= matrix.rows * matrix.columns, "nnz");
  expectTypes(matrix.format == CUSPARSE_FORMAT_COO || matrix.majors.type == matrix.minors.type);
  return matrix;
}

void Call::expectArrays(const Sparse& matrix) const {
  const bool hasMajors = matrix.majors.address != nullptr ||
                         (matrix.format == CUSPARSE_FORMAT_COO && matrix.rows == 1);
  expect(matrix.count == 0 || onlyChecks_ ||
             (hasMajors && matrix.minors.address && matrix.values.address),
         N_("an array of a sparse operand is null"));
}

void Call::expectEarlierStep(bool wasTaken) const {
  if (!wasTaken)
    refuse(CUSPARSE_STATUS_NOT_INITIALIZED,
           tr("{0} needs an earlier step with this descriptor, such as its analysis", name()));
}

Scalar Call::scalar(const char* name, Pointer at) const {
  hasDeviceScalars_ ? expectValid(at.address != nullptr, name) : expectOnHost(name, at.address);
  return {vectorAt(name, at, 1), hasDeviceScalars_};
}

Call Call::only(size_t* bytes) const {
  Call call = *this;
  call.onlyChecks_ = true;
  call.bytes_ = bytes;
  return call;
}

void Call::issueWith(const void* buffer, Int entries, JobPlan plan, abi::Work onGpu) const {
  if (bytes_ != nullptr) *bytes_ = workspaceFor(entries);
  if (onlyChecks_) return;
  expectValid(buffer != nullptr, "buffer");
  issue(
      [=, plan = std::move(plan)](const Reach& reach) {
        claimWorkspace(reach, "buffer", buffer, workspaceFor(entries));
        return plan(reach);
      },
      onGpu);
}

void Call::issueFor(Pointer result, const void* buffer, Int entries,
                    std::function<std::function<Number()>(const Reach&)> plan) const {
  const bool isForHost = !hasDeviceScalars_;
  if (isForHost && !onlyChecks_) expectOnHost("result", result.address);
  issueWith(buffer, entries, [=, plan = std::move(plan)](const Reach& reach) -> Job {
    void* place =
        isForHost ? const_cast<void*>(result.address) : reach.find({"result", result}, Use::Write);
    return [=, compute = plan(reach)](const Crew&) { store(place, result.type, compute()); };
  });
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  driver::load().cuStreamIsCapturing(stream(), &capture);
  if (isForHost && capture == CU_STREAM_CAPTURE_STATUS_NONE) wait();
}

}  // namespace lockstep::libs::sparse
