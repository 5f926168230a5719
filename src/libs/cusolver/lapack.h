// LAPACKE in any of its four precisions:
//
//     LAPACK(type, getrf, m, n, a, lda, pivots)
#pragma once

#include <complex>
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

#include "libs/cusolver/call.h"

namespace lockstep::libs::solver {

/// Surrounds all use of LAPACK. With more than one thread, OpenBLAS starts its own for a while: its
/// jobs spin for each other, so they cannot be pieces for the device's.
void withLapack(uint32_t threads, const std::function<void()>& work);

/// Throws if LAPACKE ran out of memory.
int infoOf(int result);

int inPrecision(cudaDataType type, auto single, auto twice, auto... arguments) {
  return infoOf(realTypeOf(type) == CUDA_R_32F ? single(LAPACK_COL_MAJOR, arguments...)
                                               : twice(LAPACK_COL_MAJOR, arguments...));
}

/// For a routine whose complex form has another name.
#define LAPACK_AS(type, real, complex, ...)                                                 \
  (isComplex(type) ? inPrecision(type, LAPACKE_c##complex, LAPACKE_z##complex, __VA_ARGS__) \
                   : inPrecision(type, LAPACKE_s##real, LAPACKE_d##real, __VA_ARGS__))
#define LAPACK(type, name, ...) LAPACK_AS(type, name, name, __VA_ARGS__)

inline bool isSize(Int size) { return size >= 0 && size <= INT_MAX; }
inline bool holds(Int ld, Int rows) { return isSize(ld) && ld >= std::max<Int>(rows, 1); }
inline bool isOneOfTwo(unsigned choice) { return choice <= 1; }
inline char letterOf(cublasFillMode_t fill) { return "LU"[fill]; }
inline char letterOf(cusolverEigMode_t mode) { return "NV"[mode]; }
inline char letterOf(cublasOperation_t op) { return "NTC"[op]; }

/// The items of a batch follow each other.
inline Array matrixAt(const char* name, Pointer at, Int rows, Int columns, Int ld) {
  return {name, at, rows, columns, ld, ld * columns};
}
inline Array columnAt(const char* name, Pointer at, Int count) {
  return matrixAt(name, at, count, 1, count);
}
inline Array triangleAt(const char* name, Pointer at, cublasFillMode_t fill, Int n, Int ld) {
  Array array = matrixAt(name, at, n, n, ld);
  (fill == CUBLAS_FILL_MODE_LOWER ? array.above : array.below) = 0;
  return array;
}

}  // namespace lockstep::libs::solver
