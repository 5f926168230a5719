// One cuBLAS call in progress: its handle, the checks of its arguments, and its way into the
// stream.
#pragma once

#include <lockstep/libs/cublas_types.h>

#include <algorithm>
#include <string_view>

#include "libs/common/arrays.h"
#include "libs/common/device.h"
#include "libs/common/scalar.h"

struct cublasContext {
  cudaStream_t theStream = nullptr;
  cublasPointerMode_t thePointerMode = CUBLAS_POINTER_MODE_HOST;
  cublasAtomicsMode_t theAtomicsMode = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasMath_t theMathMode = CUBLAS_DEFAULT_MATH;
  int theSmCountTarget = 0;
};

namespace lockstep::libs::blas {

using Int = int64_t;
using Op = cublasOperation_t;
using Fill = cublasFillMode_t;
using Side = cublasSideMode_t;
using Diagonal = cublasDiagType_t;

constexpr auto kInvalid = CUBLAS_STATUS_INVALID_VALUE, kUnsupported = CUBLAS_STATUS_NOT_SUPPORTED;

inline bool isValid(Op op) { return static_cast<unsigned>(op) <= CUBLAS_OP_C; }
template <class Choice>
bool isValid(Choice oneOfTwo) {
  return static_cast<unsigned>(oneOfTwo) <= 1;
}
inline bool holds(Int ld, Int rows) { return ld >= std::max<Int>(rows, 1); }

/// A condition on the argument at this position in the Fortran routine.
struct Rule {
  int position;
  bool isMet;
};

/// Refuses the first broken rule, and names it on standard output as NVIDIA's library does. A '?'
/// in the title stands for the letter of the type.
void check(std::string_view title, cudaDataType type, std::initializer_list<Rule> rules);

class Call {
 public:
  Call(const char* name, cublasHandle_t handle);

  const char* name() const { return name_; }
  cublasContext& handle() const { return *handle_; }
  bool hasDeviceScalars() const { return handle_->thePointerMode == CUBLAS_POINTER_MODE_DEVICE; }

  Scalar scalar(const char* name, Pointer at, Int count = 1) const;
  /// For a pointer that the host is about to use.
  void expectOnHost(const char* name, const void* pointer) const;

  void issue(std::function<Stages(const Reach&)> plan) const;
  /// For a plan that writes one number. If that is for the host, the call waits for it.
  void issueFor(Pointer result, std::function<Stages(const Reach&, std::byte* result)> plan) const;

 private:
  const char* name_;
  cublasHandle_t handle_;
};

/// An `op` of this array has the given shape.
Array operandOf(const char* name, Pointer at, Op op, Int rows, Int columns, Int ld,
                Int batchStride = 0);
Matrix applied(Op op, const Matrix& matrix);
Array triangleOf(const char* name, Pointer at, Fill fill, Int n, Int ld,
                 Diagonal diagonal = CUBLAS_DIAG_NON_UNIT);

inline Stages inOnePiece(std::function<void()> work) {
  return {{1, [work = std::move(work)](uint64_t) { work(); }}};
}

}  // namespace lockstep::libs::blas
