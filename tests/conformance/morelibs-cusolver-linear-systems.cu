// link: -lcusolver
// LU and Cholesky factors solve small systems, and report a singular or indefinite matrix.
#include <cusolverDn.h>
#include <cmath>
#include <cstdio>
#include <vector>
#define OK(call)                                                                     \
  do {                                                                               \
    if (const int status = (call)) printf("line %d: status %d\n", __LINE__, status); \
  } while (0)
template <class T>
static T* upload(const std::vector<T>& values) {
  T* device;
  cudaMalloc(&device, values.size() * sizeof(T));
  cudaMemcpy(device, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}
template <class T>
static void show(const char* name, const T* device, size_t count) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost);
  printf("%s:", name);
  for (T value : values) printf(" %g", std::round(value * 1e4) / 1e4 + 0.0);
  printf("\n");
}
int main() {
  cusolverDnHandle_t solver;
  OK(cusolverDnCreate(&solver));
  int *pivots = upload(std::vector<int>(3)), *info = upload<int>({-9}), count = 0;
  double* a = upload<double>({1, 8, -2, 3, 2, 5, -1, 4, 7});
  double* b = upload<double>({4, 24, 29, -2, 20, -7});
  OK(cusolverDnDgetrf_bufferSize(solver, 3, 3, a, 3, &count));
  double* work = upload(std::vector<double>(count + 1));
  OK(cusolverDnDgetrf(solver, 3, 3, a, 3, work, pivots, info));
  show("info", info, 1);
  show("pivots", pivots, 3);
  show("LU", a, 9);
  OK(cusolverDnDgetrs(solver, CUBLAS_OP_N, 3, 2, a, 3, pivots, b, 3, info));
  show("x", b, 6);
  double* singular = upload<double>({1, 2, 4, 2, 4, 8, 1, 0, 1});
  OK(cusolverDnDgetrf(solver, 3, 3, singular, 3, work, pivots, info));
  show("info of a singular matrix", info, 1);

  double *spd = upload<double>({4, 2, -2, 99, 10, 5, 99, 99, 21}),
         *c = upload<double>({-4, -3, 35});
  OK(cusolverDnDpotrf_bufferSize(solver, CUBLAS_FILL_MODE_LOWER, 3, spd, 3, &count));
  work = upload(std::vector<double>(count + 1));
  OK(cusolverDnDpotrf(solver, CUBLAS_FILL_MODE_LOWER, 3, spd, 3, work, count, info));
  show("info", info, 1);
  show("L", spd, 9);
  OK(cusolverDnDpotrs(solver, CUBLAS_FILL_MODE_LOWER, 3, 1, spd, 3, c, 3, info));
  show("x", c, 3);
  double* indefinite = upload<double>({1, 3, 0, 3, 1, 0, 0, 0, 1});
  OK(cusolverDnDpotrf(solver, CUBLAS_FILL_MODE_LOWER, 3, indefinite, 3, work, count, info));
  show("info of an indefinite matrix", info, 1);
  OK(cusolverDnDestroy(solver));
  return 0;
}
