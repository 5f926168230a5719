// link: -lcusolver
// Eigenvalues with syevd and singular values with gesvd. A vector's sign is free, so each starts
// with a positive element.
#include <cusolverDn.h>
#include <cmath>
#include <cstdio>
#include <vector>
#define OK(call)                                                                     \
  do {                                                                               \
    if (const int status = (call)) printf("line %d: status %d\n", __LINE__, status); \
  } while (0)
using Values = std::vector<double>;
static double* upload(const Values& values) {
  double* device;
  cudaMalloc(&device, values.size() * sizeof(double));
  cudaMemcpy(device, values.data(), values.size() * sizeof(double), cudaMemcpyHostToDevice);
  return device;
}
static Values download(const double* device, size_t count) {
  Values values(count);
  cudaMemcpy(values.data(), device, count * sizeof(double), cudaMemcpyDeviceToHost);
  return values;
}
static void show(const char* name, const double* values, int count, bool signIsFree = false) {
  const double sign = signIsFree && values[0] < 0 ? -1 : 1;
  printf("%s:", name);
  for (int i = 0; i < count; ++i) printf(" %.4f", std::round(sign * values[i] * 1e4) / 1e4 + 0.0);
  printf("\n");
}
int main() {
  cusolverDnHandle_t solver;
  int *info, outcome = -9, count = 0;
  cudaMalloc(&info, sizeof outcome);
  OK(cusolverDnCreate(&solver));
  double *a = upload({5, 1, 2, 1, 3, -1, 2, -1, 8}), *w = upload(Values(3));
  OK(cusolverDnDsyevd_bufferSize(solver, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, 3, a, 3,
                                 w, &count));
  OK(cusolverDnDsyevd(solver, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, 3, a, 3, w,
                      upload(Values(count + 1)), count, info));
  cudaMemcpy(&outcome, info, sizeof outcome, cudaMemcpyDeviceToHost);
  printf("info %d\n", outcome);
  show("eigenvalues", download(w, 3).data(), 3);
  for (int i = 0; i < 3; ++i) show("vector", download(a + 3 * i, 3).data(), 3, true);

  constexpr int m = 4, n = 2;
  double *b = upload({3, 1, -2, 4, 1, 5, 0, 2}), *s = upload(Values(n)), *u = upload(Values(m * m)),
         *vt = upload(Values(n * n));
  OK(cusolverDnDgesvd_bufferSize(solver, m, n, &count));
  OK(cusolverDnDgesvd(solver, 'A', 'A', m, n, b, m, s, u, m, vt, n, upload(Values(count + 1)),
                      count, nullptr, info));
  cudaMemcpy(&outcome, info, sizeof outcome, cudaMemcpyDeviceToHost);
  printf("info %d\n", outcome);
  const Values sigma = download(s, n), left = download(u, m * m), right = download(vt, n * n);
  show("singular values", sigma.data(), n);
  for (int i = 0; i < n; ++i) show("left vector", &left[i * m], m, true);
  Values product(m * n);
  for (int i = 0; i < m * n; ++i)
    for (int k = 0; k < n; ++k) product[i] += left[k * m + i % m] * sigma[k] * right[i / m * n + k];
  show("U S V'", product.data(), m * n);
  OK(cusolverDnDestroy(solver));
  return 0;
}
