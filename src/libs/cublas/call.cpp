#include "libs/cublas/call.h"

#include <cstdio>
#include <cstring>

#include "support/language.h"

namespace lockstep::libs::blas {
namespace {

char letterOf(cudaDataType type) {
  switch (type) {
    case CUDA_R_16F: return 'H';
    case CUDA_R_64F: return 'D';
    case CUDA_C_32F: return 'C';
    case CUDA_C_64F: return 'Z';
    default: return 'S';
  }
}

}  // namespace

void check(std::string_view title, cudaDataType type, std::initializer_list<Rule> rules) {
  const Rule* broken = std::ranges::find(rules, false, &Rule::isMet);
  if (broken == rules.end()) return;
  std::string name(title);
  std::ranges::replace(name, '?', letterOf(type));
  std::printf(" ** On entry to %s parameter number %d had an illegal value\n", name.c_str(),
              broken->position);
  refuse(kInvalid);
}

Call::Call(const char* name, cublasHandle_t handle) : name_(name), handle_(handle) {
  require(handle != nullptr, CUBLAS_STATUS_NOT_INITIALIZED);
}

Scalar Call::scalar(const char* name, Pointer at, Int count) const {
  require(at.address != nullptr, kInvalid);
  if (!hasDeviceScalars()) expectOnHost(name, at.address);
  return {vectorAt(name, at, count), hasDeviceScalars()};
}

// The access that follows faults, as it does on a GPU.
void Call::expectOnHost(const char* name, const void* pointer) const {
  require(pointer != nullptr, kInvalid);
  if (!isOnlyOnDevice(pointer)) return;
  report(
      tr("{0} uses `{1}` on the host, but was given device memory: pass a host variable, or for a "
         "scalar set the pointer mode to CUBLAS_POINTER_MODE_DEVICE",
         name_, name));
}

void Call::issue(std::function<Stages(const Reach&)> plan) const {
  const abi::LibraryCall call = {
      name_, [plan = std::move(plan)](const abi::Locate& locate, uint32_t threads) {
        return plan(Reach(locate, threads));
      }};
  require(libs::issue(handle_->theStream, call) == CUDA_SUCCESS, CUBLAS_STATUS_EXECUTION_FAILED);
}

void Call::issueFor(Pointer result, std::function<Stages(const Reach&, std::byte*)> plan) const {
  require(result.address != nullptr, kInvalid);
  if (hasDeviceScalars()) {
    return issue([=, plan = std::move(plan)](const Reach& reach) {
      return plan(reach, reach.find({"result", result}, Use::Write));
    });
  }
  expectOnHost("result", result.address);
  const Buffer staged(result.type, 1, 1);
  issue([=, plan = std::move(plan)](const Reach& reach) { return plan(reach, staged.data); });
  require(driver::load().cuStreamSynchronize(handle_->theStream) == CUDA_SUCCESS,
          CUBLAS_STATUS_INTERNAL_ERROR);
  std::memcpy(const_cast<void*>(result.address), staged.data, bytesOf(result.type));
}

Array operandOf(const char* name, Pointer at, Op op, Int rows, Int columns, Int ld,
                Int batchStride) {
  if (op == CUBLAS_OP_T || op == CUBLAS_OP_C) std::swap(rows, columns);
  return {name, at, rows, columns, ld, batchStride};
}

Matrix applied(Op op, const Matrix& matrix) {
  switch (op) {
    case CUBLAS_OP_T: return matrix.transposed();
    case CUBLAS_OP_C: return matrix.adjoint();
    case CUBLAS_OP_CONJG: return matrix.adjoint().transposed();
    default: return matrix;
  }
}

Array triangleOf(const char* name, Pointer at, Fill fill, Int n, Int ld, Diagonal diagonal) {
  Array array = {name, at, n, n, ld};
  (fill == CUBLAS_FILL_MODE_LOWER ? array.above : array.below) =
      diagonal == CUBLAS_DIAG_UNIT ? -1 : 0;
  return array;
}

}  // namespace lockstep::libs::blas
