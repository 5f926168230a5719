// The routines on vectors that take their types as arguments, in the combinations that NVIDIA's
// library has.
#include "libs/cublas/routines.h"

namespace lockstep::libs::blas {
namespace {

Pointer vectorOfType(const void* address, Type type, bool isSupported = true) {
  const Type part = realTypeOf(type);
  require(isSupported && (part == CUDA_R_32F || part == CUDA_R_64F || type == CUDA_R_16F ||
                          type == CUDA_R_16BF),
          kUnsupported);
  return {address, type};
}

}  // namespace

void iamaxEx(const Call& call, Int n, const void* x, Type type, Int incx, Pointer result) {
  iamax(call, n, vectorOfType(x, type), incx, result);
}

void iaminEx(const Call& call, Int n, const void* x, Type type, Int incx, Pointer result) {
  iamin(call, n, vectorOfType(x, type), incx, result);
}

void asumEx(const Call& call, Int n, const void* x, Type type, Int incx, void* result,
            Type resultType, Type execution) {
  const bool isSupported = execution == workingTypeOf(type) && resultType == realTypeOf(execution);
  asum(call, n, vectorOfType(x, type, isSupported), incx, {result, resultType});
}

void nrm2Ex(const Call& call, Int n, const void* x, Type type, Int incx, void* result,
            Type resultType, Type execution) {
  const bool isSupported = resultType == realTypeOf(type) && execution == workingTypeOf(resultType);
  nrm2(call, n, vectorOfType(x, type, isSupported), incx, {result, resultType});
}

template <Dot dot>
void dotEx(const Call& call, Int n, const void* x, Type type, Int incx, const void* y, Type yType,
           Int incy, void* result, Type resultType, Type execution) {
  const bool isSupported = yType == type && resultType == type && execution == workingTypeOf(type);
  dot(call, n, vectorOfType(x, type, isSupported), incx, {y, type}, incy, {result, type});
}
template decltype(dotEx<dotu>) dotEx<dotu>;
template decltype(dotEx<dotc>) dotEx<dotc>;

template <Move move>
void moveEx(const Call& call, Int n, const void* x, Type type, Int incx, void* y, Type yType,
            Int incy) {
  move(call, n, vectorOfType(x, type, yType == type), incx, {y, type}, incy);
}
template decltype(moveEx<copy>) moveEx<copy>;
template decltype(moveEx<swap>) moveEx<swap>;

void axpyEx(const Call& call, Int n, const void* alpha, Type alphaType, const void* x, Type type,
            Int incx, void* y, Type yType, Int incy, Type execution) {
  const bool isSupported =
      yType == type && alphaType == execution && execution == workingTypeOf(type);
  axpy(call, n, {alpha, alphaType}, vectorOfType(x, type, isSupported), incx, {y, type}, incy);
}

void scalEx(const Call& call, Int n, const void* alpha, Type alphaType, void* x, Type type,
            Int incx, Type execution) {
  const bool isSupported = alphaType == execution && execution == workingTypeOf(type);
  scal(call, n, {alpha, alphaType}, vectorOfType(x, type, isSupported), incx);
}

void rotEx(const Call& call, Int n, void* x, Type type, Int incx, void* y, Type yType, Int incy,
           const void* c, const void* s, Type angleType, Type execution) {
  const bool isSupported = yType == type && (angleType == type || angleType == realTypeOf(type)) &&
                           execution == workingTypeOf(type);
  rot(call, n, vectorOfType(x, type, isSupported), incx, {y, type}, incy,
      {c, realTypeOf(angleType)}, {s, angleType});
}

}  // namespace lockstep::libs::blas
