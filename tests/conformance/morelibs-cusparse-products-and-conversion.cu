// link: -lcusparse
// A dense matrix becomes CSR, and is multiplied by a vector, transposed by a vector, and by a
// matrix.
#include <cusparse.h>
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
  for (T value : values) printf(" %g", value + 0.0);
  printf("\n");
}
static void* scratch(size_t bytes) { return upload(std::vector<char>(bytes + 16)); }
int main() {
  constexpr int kRows = 4, kColumns = 5;
  float* dense = upload<float>({2, 0, 0, -1, 0, 0, 0, 0, 0, 0, 0, 3, 4, 0, 5, 6, 0, 0, 0, -7});
  int* offsets = upload(std::vector<int>(kRows + 1));
  cusparseHandle_t handle;
  cusparseDnMatDescr_t full, b, c;
  cusparseSpMatDescr_t sparse;
  size_t bytes = 0;
  OK(cusparseCreate(&handle));
  OK(cusparseCreateDnMat(&full, kRows, kColumns, kColumns, dense, CUDA_R_32F, CUSPARSE_ORDER_ROW));
  OK(cusparseCreateCsr(&sparse, kRows, kColumns, 0, offsets, nullptr, nullptr, CUSPARSE_INDEX_32I,
                       CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  OK(cusparseDenseToSparse_bufferSize(handle, full, sparse, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT,
                                      &bytes));
  void* buffer = scratch(bytes);
  OK(cusparseDenseToSparse_analysis(handle, full, sparse, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT,
                                    buffer));
  int64_t rows, columns, count;
  OK(cusparseSpMatGetSize(sparse, &rows, &columns, &count));
  printf("%d x %d with %d entries\n", (int)rows, (int)columns, (int)count);
  int* indices = upload(std::vector<int>(count));
  float* values = upload(std::vector<float>(count));
  OK(cusparseCsrSetPointers(sparse, offsets, indices, values));
  OK(cusparseDenseToSparse_convert(handle, full, sparse, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT,
                                   buffer));
  show("offsets", offsets, kRows + 1);
  show("columns", indices, count);
  show("values", values, count);

  const float alpha = 2, beta = 1, zero = 0;
  const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE,
                            turned = CUSPARSE_OPERATION_TRANSPOSE;
  float *xs = upload<float>({1, 2, 3, 4, 5}), *ys = upload<float>({10, 20, 30, 40});
  cusparseDnVecDescr_t x, y;
  OK(cusparseCreateDnVec(&x, kColumns, xs, CUDA_R_32F));
  OK(cusparseCreateDnVec(&y, kRows, ys, CUDA_R_32F));
  OK(cusparseSpMV_bufferSize(handle, plain, &alpha, sparse, x, &beta, y, CUDA_R_32F,
                             CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
  OK(cusparseSpMV(handle, plain, &alpha, sparse, x, &beta, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT,
                  scratch(bytes)));
  show("y = 2 A x + y", ys, kRows);
  OK(cusparseSpMV_bufferSize(handle, turned, &alpha, sparse, y, &zero, x, CUDA_R_32F,
                             CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
  OK(cusparseSpMV(handle, turned, &alpha, sparse, y, &zero, x, CUDA_R_32F,
                  CUSPARSE_SPMV_ALG_DEFAULT, scratch(bytes)));
  show("x = 2 A' y", xs, kColumns);

  float *bs = upload<float>({1, 1, 1, 1, 1, 0, 1, 2, 3, 4}),
        *cs = upload(std::vector<float>(kRows * 2));
  OK(cusparseCreateDnMat(&b, kColumns, 2, kColumns, bs, CUDA_R_32F, CUSPARSE_ORDER_COL));
  OK(cusparseCreateDnMat(&c, kRows, 2, kRows, cs, CUDA_R_32F, CUSPARSE_ORDER_COL));
  OK(cusparseSpMM_bufferSize(handle, plain, plain, &alpha, sparse, b, &zero, c, CUDA_R_32F,
                             CUSPARSE_SPMM_ALG_DEFAULT, &bytes));
  OK(cusparseSpMM(handle, plain, plain, &alpha, sparse, b, &zero, c, CUDA_R_32F,
                  CUSPARSE_SPMM_ALG_DEFAULT, scratch(bytes)));
  show("C = 2 A B", cs, kRows * 2);
  OK(cusparseDestroyDnVec(x));
  OK(cusparseDestroyDnMat(full));
  OK(cusparseDestroySpMat(sparse));
  OK(cusparseDestroy(handle));
  return 0;
}
