#include <cusolverDn.h>

#include "samples.h"

using Complex = cuDoubleComplex;
constexpr auto kLower = CUBLAS_FILL_MODE_LOWER, kUpper = CUBLAS_FILL_MODE_UPPER;
constexpr auto kVectors = CUSOLVER_EIG_MODE_VECTOR;
constexpr auto kDouble = CUDA_R_64F;

cusolverDnHandle_t solver;
cusolverDnParams_t params;
int lwork;
size_t bytes, hostBytes;

/// Hermitian and positive definite.
template <class T>
std::vector<T> definite(int n, int ld, unsigned seed) {
  std::vector<T> a = sample<T>(ld * n, seed);
  for (int i = 0; i < n; ++i) a[i * ld + i] = T{12.f + i};
  return a;
}

void factors() {
  OnDevice<int> info = {-9}, pivots = zeros<int>(4);
  OnDevice<double> a = sample<double>(20, 1), b = sample<double>(8, 2),
                   plain = definite<double>(3, 3, 3);
  MUST(cusolverDnDgetrf_bufferSize(solver, 4, 4, a, 5, &lwork));
  const auto work = zeros<double>(lwork + 100000);
  MUST(cusolverDnDgetrf(solver, 4, 4, a, 5, work, pivots, info));
  MUST(cusolverDnDgetrs(solver, CUBLAS_OP_T, 4, 2, a, 5, pivots, b, 4, info));
  show("transposed system", b);
  MUST(cusolverDnDgetrf(solver, 3, 3, plain, 3, work, nullptr, info));
  show("LU without pivots", plain);

  OnDevice<Complex> h = definite<Complex>(3, 3, 4), c = sample<Complex>(3, 5);
  MUST(cusolverDnZpotrf_bufferSize(solver, kUpper, 3, h, 3, &lwork));
  MUST(cusolverDnZpotrf(solver, kUpper, 3, h, 3, zeros<Complex>(lwork + 1), lwork, info));
  MUST(cusolverDnZpotrs(solver, kUpper, 3, 1, h, 3, c, 3, info));
  show("Cholesky", h), show("its system", c);
  MUST(cusolverDnZpotri_bufferSize(solver, kUpper, 3, h, 3, &lwork));
  MUST(cusolverDnZpotri(solver, kUpper, 3, h, 3, zeros<Complex>(lwork + 1), lwork, info));
  show("its inverse", h);

  OnDevice<float> good = definite<float>(3, 3, 6), bad = {1, 3, 0, 3, 1, 0, 0, 0, 1}, x = {1, 2, 3};
  OnDevice<float*> list = {good, bad}, sides = {x};
  OnDevice<int> infos = {-9, -9};
  MUST(cusolverDnSpotrfBatched(solver, kLower, 3, list, 3, infos, 2));
  MUST(cusolverDnSpotrsBatched(solver, kLower, 3, 1, list, 3, sides, 3, info, 1));
  show("infos of a batch", infos), show("its first system", x);

  OnDevice<Complex> q = sample<Complex>(12, 7), tau = zeros<Complex>(3),
                    target = sample<Complex>(4, 8);
  MUST(cusolverDnZgeqrf_bufferSize(solver, 4, 3, q, 4, &lwork));
  MUST(cusolverDnZgeqrf(solver, 4, 3, q, 4, tau, zeros<Complex>(lwork), lwork, info));
  show("QR", q), show("tau", tau);
  MUST(cusolverDnZunmqr_bufferSize(solver, CUBLAS_SIDE_LEFT, CUBLAS_OP_C, 4, 1, 3, q, 4, tau,
                                   target, 4, &lwork));
  MUST(cusolverDnZunmqr(solver, CUBLAS_SIDE_LEFT, CUBLAS_OP_C, 4, 1, 3, q, 4, tau, target, 4,
                        zeros<Complex>(lwork), lwork, info));
  MUST(cusolverDnZungqr_bufferSize(solver, 4, 3, 3, q, 4, tau, &lwork));
  MUST(cusolverDnZungqr(solver, 4, 3, 3, q, 4, tau, zeros<Complex>(lwork), lwork, info));
  show("applied", target), show("Q", q);

  OnDevice<double> tall = sample<double>(15, 9), y = sample<double>(5, 10), fit = zeros<double>(3);
  int iterations;
  MUST(cusolverDnDDgels_bufferSize(solver, 5, 3, 1, tall, 5, y, 5, fit, 3, nullptr, &bytes));
  MUST(cusolverDnDDgels(solver, 5, 3, 1, tall, 5, y, 5, fit, 3, zeros<char>(bytes), bytes,
                        &iterations, info));
  show("least squares", fit);
  OnDevice<double> square = definite<double>(3, 3, 11), right = {1, 2, 3};
  MUST(cusolverDnDSgesv_bufferSize(solver, 3, 1, square, 3, pivots, right, 3, fit, 3, nullptr,
                                   &bytes));
  MUST(cusolverDnDSgesv(solver, 3, 1, square, 3, pivots, right, 3, fit, 3, zeros<char>(bytes),
                        bytes, &iterations, info));
  show("refined", fit);
}

void eigenvalues() {
  OnDevice<int> info = {-9, -9};
  OnDevice<double> w = zeros<double>(6);
  syevjInfo_t jacobi;
  MUST(cusolverDnCreateSyevjInfo(&jacobi));
  OnDevice<Complex> h = definite<Complex>(3, 3, 1);
  MUST(cusolverDnZheevj_bufferSize(solver, kVectors, kUpper, 3, h, 3, w, &lwork, jacobi));
  MUST(cusolverDnZheevj(solver, kVectors, kUpper, 3, h, 3, w, zeros<Complex>(lwork), lwork, info,
                        jacobi));
  show("heevj", w), show("vectors", h, false);
  OnDevice<double> two = sample<double>(18, 2);
  MUST(cusolverDnDsyevjBatched_bufferSize(solver, kVectors, kLower, 3, two, 3, w, &lwork, jacobi,
                                          2));
  MUST(cusolverDnDsyevjBatched(solver, kVectors, kLower, 3, two, 3, w, zeros<double>(lwork), lwork,
                               info, jacobi, 2));
  show("a batch", w), show("vectors", two, false), show("infos", info);
  MUST(cusolverDnDestroySyevjInfo(jacobi));

  for (const auto range : {CUSOLVER_EIG_RANGE_I, CUSOLVER_EIG_RANGE_V}) {
    OnDevice<double> a = definite<double>(4, 4, 3);
    int found = -1;
    MUST(cusolverDnDsyevdx_bufferSize(solver, kVectors, range, kLower, 4, a, 4, 13, 99, 2, 3,
                                      &found, w, &lwork));
    MUST(cusolverDnDsyevdx(solver, kVectors, range, kLower, 4, a, 4, 13, 99, 2, 3, &found, w,
                           zeros<double>(lwork), lwork, info));
    show("a range", w, true, found), show("vectors", a, false, 4 * found);
  }
  OnDevice<double> a = sample<double>(9, 4), b = definite<double>(3, 3, 5);
  MUST(cusolverDnDsygvd_bufferSize(solver, CUSOLVER_EIG_TYPE_2, kVectors, kLower, 3, a, 3, b, 3, w,
                                   &lwork));
  MUST(cusolverDnDsygvd(solver, CUSOLVER_EIG_TYPE_2, kVectors, kLower, 3, a, 3, b, 3, w,
                        zeros<double>(lwork), lwork, info));
  show("generalised", w, true, 3), show("vectors", a, false);

  OnDevice<double> turn = {1, 2, -2, 1}, vectors = zeros<double>(4);
  OnDevice<Complex> values = zeros<Complex>(2);
#define GEEV                                                                                     \
  solver, params, CUSOLVER_EIG_MODE_NOVECTOR, kVectors, 2, kDouble, turn, 2, CUDA_C_64F, values, \
      kDouble, nullptr, 1, kDouble, vectors, 2, kDouble
  MUST(cusolverDnXgeev_bufferSize(GEEV, &bytes, &hostBytes));
  MUST(cusolverDnXgeev(GEEV, zeros<char>(bytes), bytes, std::vector<char>(hostBytes).data(),
                       hostBytes, info));
  show("geev", values);
}

void singularValues() {
  OnDevice<int> info = {-9, -9};
  gesvdjInfo_t jacobi;
  MUST(cusolverDnCreateGesvdjInfo(&jacobi));
  OnDevice<Complex> wide = sample<Complex>(6, 1), u = zeros<Complex>(4), v = zeros<Complex>(6);
  OnDevice<double> s = zeros<double>(2);
  MUST(cusolverDnZgesvdj_bufferSize(solver, kVectors, 1, 2, 3, wide, 2, s, u, 2, v, 3, &lwork,
                                    jacobi));
  MUST(cusolverDnZgesvdj(solver, kVectors, 1, 2, 3, wide, 2, s, u, 2, v, 3, zeros<Complex>(lwork),
                         lwork, info, jacobi));
  Number corner;
  for (int k = 0; k < 2; ++k)
    corner +=
        numberOf(u.values()[2 * k]) * s.values()[k] * std::conj(numberOf(v.values()[3 * k + 2]));
  show("gesvdj", s), show("U", u, false), show("V", v, false);
  printf("U S V' gives A: %d\n", std::abs(corner - numberOf(sample<Complex>(6, 1)[4])) < 1e-9);

  OnDevice<float> two = sample<float>(12, 2), values = zeros<float>(4), left = zeros<float>(18),
                  right = zeros<float>(8);
  double residuals[2];
#define GESVDA solver, kVectors, 2, 3, 2, two, 3, 6, values, 2, left, 3, 6, right, 2, 4
  MUST(cusolverDnSgesvdaStridedBatched_bufferSize(GESVDA, &lwork, 2));
  MUST(cusolverDnSgesvdaStridedBatched(GESVDA, zeros<float>(lwork), lwork, info, residuals, 2));
  show("gesvda", values), show("U", left, false, 12), show("V", right, false);
  MUST(cusolverDnSgesvdjBatched_bufferSize(solver, kVectors, 3, 2, two, 3, values, left, 3, right,
                                           2, &lwork, jacobi, 2));
  MUST(cusolverDnSgesvdjBatched(solver, kVectors, 3, 2, two, 3, values, left, 3, right, 2,
                                zeros<float>(lwork), lwork, info, jacobi, 2));
  show("a batch", values), show("U", left, false), show("V", right, false);
  MUST(cusolverDnDestroyGesvdjInfo(jacobi));

  OnDevice<double> a = sample<double>(6, 3), thin = zeros<double>(6), vt = zeros<double>(4);
#define GESVD                                                                                  \
  solver, params, 'S', 'A', 3, 2, kDouble, a, 3, kDouble, s, kDouble, thin, 3, kDouble, vt, 2, \
      kDouble
  MUST(cusolverDnXgesvd_bufferSize(GESVD, &bytes, &hostBytes));
  MUST(cusolverDnXgesvd(GESVD, zeros<char>(bytes), bytes, std::vector<char>(hostBytes).data(),
                        hostBytes, info));
  show("Xgesvd", s), show("U", thin, false), show("VT", vt, false);
}

void wideForms() {
  OnDevice<int> info = {-9};
  OnDevice<double> a = sample<double>(9, 12), b = {1, 2, 3};
  OnDevice<int64_t> pivots = zeros<int64_t>(3);
  MUST(cusolverDnXgetrf_bufferSize(solver, params, 3, 3, kDouble, a, 3, kDouble, &bytes,
                                   &hostBytes));
  MUST(cusolverDnXgetrf(solver, params, 3, 3, kDouble, a, 3, pivots, kDouble, zeros<char>(bytes),
                        bytes, std::vector<char>(hostBytes).data(), hostBytes, info));
  MUST(cusolverDnXgetrs(solver, params, CUBLAS_OP_N, 3, 1, kDouble, a, 3, pivots, kDouble, b, 3,
                        info));
  show("pivots", pivots), show("x", b);
  MUST(cusolverDnXtrtri_bufferSize(solver, kLower, CUBLAS_DIAG_UNIT, 3, kDouble, a, 3, &bytes,
                                   &hostBytes));
  MUST(cusolverDnXtrtri(solver, kLower, CUBLAS_DIAG_UNIT, 3, kDouble, a, 3, zeros<char>(bytes),
                        bytes, std::vector<char>(hostBytes).data(), hostBytes, info));
  show("inverse of L", a);
}

void mistakes() {
  OnDevice<double> a = definite<double>(4, 4, 1), w = zeros<double>(4),
                   work = zeros<double>(1 << 20), u = a, v = a;
  OnDevice<int> pivots = {1, 2, 3, 4}, info = {0};
  constexpr int kPlenty = 1 << 20;
#define TRY(...)               \
  {                            \
    OnDevice<int> info = {77}; \
    STATUS(__VA_ARGS__);       \
    show("  info", info);      \
  }
  TRY(cusolverDnDgetrf(nullptr, 4, 4, a, 4, work, pivots, info));
  TRY(cusolverDnDgetrf(solver, 4, 4, v, 3, work, pivots, info));
  TRY(cusolverDnDgetrf(solver, 0, 0, a, 1, work, pivots, info));
  STATUS(cusolverDnDgetrs(solver, CUBLAS_OP_N, 4, 1, a, 4, pivots, w, 3, info));
  TRY(cusolverDnDpotrf(solver, kLower, 4, a, 3, work, kPlenty, info));
  TRY(cusolverDnDpotrf(solver, kLower, 4, a, 4, work, 0, info));
  TRY(cusolverDnDpotrs(solver, kLower, 4, -1, a, 4, w, 4, info));
  TRY(cusolverDnDgeqrf(solver, 4, 4, a, 4, w, work, 1, info));
  TRY(cusolverDnDorgqr(solver, 3, 4, 3, a, 4, w, work, kPlenty, info));
  TRY(cusolverDnDormqr(solver, CUBLAS_SIDE_LEFT, CUBLAS_OP_C, 4, 4, 4, a, 4, w, u, 4, work, kPlenty,
                       info));
  TRY(cusolverDnDsyevd(solver, kVectors, kLower, 4, a, 3, w, work, kPlenty, info));
  TRY(cusolverDnDsyevd(solver, kVectors, kLower, 4, a, 4, w, work, 1, info));
  STATUS(
      cusolverDnDgesvd(solver, 'A', 'A', 3, 4, a, 4, w, u, 4, v, 4, work, kPlenty, nullptr, info));
  TRY(cusolverDnDgesvd(solver, 'X', 'A', 4, 4, a, 4, w, u, 4, v, 4, work, kPlenty, nullptr, info));
  TRY(cusolverDnDgesvd(solver, 'N', 'N', 4, 4, a, 4, w, nullptr, 1, nullptr, 1, work, kPlenty,
                       nullptr, info));
  STATUS(cusolverDnDgesvd_bufferSize(solver, 3, 4, &lwork));
  STATUS(cusolverDnDgetrf_bufferSize(solver, 4, 4, a, 3, &lwork));
  STATUS(cusolverDnDgeqrf_bufferSize(solver, 4, 4, nullptr, 4, &lwork));
}

int main(int count, char**) {
  MUST(cusolverDnCreate(&solver));
  MUST(cusolverDnCreateParams(&params));
  factors(), eigenvalues(), singularValues(), wideForms();
  if (count == 1) mistakes();
  MUST(cusolverDnDestroyParams(params));
  MUST(cusolverDnDestroy(solver));
}
