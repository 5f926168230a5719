#include <cusparse.h>

#include "samples.h"

using Complex = cuDoubleComplex;
constexpr auto kPlain = CUSPARSE_OPERATION_NON_TRANSPOSE,
               kTransposed = CUSPARSE_OPERATION_TRANSPOSE;
constexpr auto kInt = CUSPARSE_INDEX_32I;
constexpr auto kFromZero = CUSPARSE_INDEX_BASE_ZERO;
constexpr auto kFloat = CUDA_R_32F, kComplex = CUDA_C_64F;
constexpr float kOne = 1, kZero = 0;

cusparseHandle_t sparse;
size_t bytes;

/// A symmetric matrix of four rows, which is positive definite.
struct Square {
  OnDevice<int> offsets = {0, 3, 5, 8, 10}, rows = {0, 0, 0, 1, 1, 2, 2, 2, 3, 3},
                columns = {0, 1, 2, 0, 1, 0, 2, 3, 2, 3};
  OnDevice<float> values = {4, 1, 2, 1, 5, 2, 6, -1, -1, 3};
  cusparseSpMatDescr_t it;

  Square() {
    MUST(cusparseCreateCsr(&it, 4, 4, 10, offsets, columns, values, kInt, kInt, kFromZero, kFloat));
  }
};

cusparseDnVecDescr_t vectorOf(void* values, int size, cudaDataType type = kFloat) {
  cusparseDnVecDescr_t it;
  MUST(cusparseCreateDnVec(&it, size, values, type));
  return it;
}

cusparseDnMatDescr_t matrixOf(void* values, int rows, int columns, cusparseOrder_t order,
                              cudaDataType type = kFloat) {
  cusparseDnMatDescr_t it;
  MUST(cusparseCreateDnMat(&it, rows, columns, order == CUSPARSE_ORDER_ROW ? columns : rows, values,
                           type, order));
  return it;
}

void products() {
  // Three rows and four columns, counted from 1.
  OnDevice<int64_t> byRows = {1, 3, 3, 6}, rows = {1, 1, 3, 3, 3}, columns = {1, 4, 1, 2, 3};
  OnDevice<Complex> values = sample<Complex>(5, 1);
  const Complex alpha = {1, 2}, beta = {0.5, 0};
  constexpr auto kWide = CUSPARSE_INDEX_64I;
  cusparseSpMatDescr_t formats[3];
  MUST(cusparseCreateCsr(formats, 3, 4, 5, byRows, columns, values, kWide, kWide,
                         CUSPARSE_INDEX_BASE_ONE, kComplex));
  MUST(cusparseCreateCoo(formats + 1, 3, 4, 5, rows, columns, values, kWide,
                         CUSPARSE_INDEX_BASE_ONE, kComplex));
  MUST(cusparseCreateCsc(formats + 2, 4, 3, 5, byRows, columns, values, kWide, kWide,
                         CUSPARSE_INDEX_BASE_ONE, kComplex));
  for (const auto a : formats) {
    for (const auto op : {kPlain, kTransposed, CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE}) {
      const int m = (op == kPlain) == (a == formats[2]) ? 4 : 3, k = 7 - m;
      OnDevice<Complex> x = sample<Complex>(k, 2), y = sample<Complex>(m, 3);
#define SPMV                                                                                  \
  sparse, op, &alpha, a, vectorOf(x, k, kComplex), &beta, vectorOf(y, m, kComplex), kComplex, \
      CUSPARSE_SPMV_ALG_DEFAULT
      MUST(cusparseSpMV_bufferSize(SPMV, &bytes));
      MUST(cusparseSpMV(SPMV, zeros<char>(bytes)));
      show("SpMV", y);
    }
  }

  const Square a;
  OnDevice<float> factors = {2, -1};
  MUST(cusparseSetPointerMode(sparse, CUSPARSE_POINTER_MODE_DEVICE));
  for (const auto order : {CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW}) {
    OnDevice<float> b = sample<float>(24, 4), c = sample<float>(24, 5);
    const auto right = matrixOf(b, 3, 4, CUSPARSE_ORDER_COL), result = matrixOf(c, 4, 3, order);
    MUST(cusparseCsrSetStridedBatch(a.it, 2, 0, 0));
    MUST(cusparseDnMatSetStridedBatch(right, 2, 12));
    MUST(cusparseDnMatSetStridedBatch(result, 2, 12));
#define SPMM                                                                      \
  sparse, kPlain, kTransposed, factors, a.it, right, factors + 1, result, kFloat, \
      CUSPARSE_SPMM_ALG_DEFAULT
    MUST(cusparseSpMM_bufferSize(SPMM, &bytes));
    MUST(cusparseSpMM(SPMM, zeros<char>(bytes)));
    show("SpMM of a batch", c);
  }
  OnDevice<float> b = sample<float>(8, 6);
  MUST(cusparseCsrSetStridedBatch(a.it, 1, 0, 0));
#define SDDMM                                                                  \
  sparse, kPlain, kTransposed, factors, matrixOf(b, 4, 2, CUSPARSE_ORDER_ROW), \
      matrixOf(b, 4, 2, CUSPARSE_ORDER_COL), factors + 1, a.it, kFloat, CUSPARSE_SDDMM_ALG_DEFAULT
  MUST(cusparseSDDMM_bufferSize(SDDMM, &bytes));
  MUST(cusparseSDDMM(SDDMM, zeros<char>(bytes)));
  show("SDDMM", a.values);
  MUST(cusparseSetPointerMode(sparse, CUSPARSE_POINTER_MODE_HOST));
}

void sparseResults() {
  const Square a;
  cusparseSpMatDescr_t c;
  cusparseSpGEMMDescr_t steps;
  OnDevice<int> offsets = zeros<int>(5);
  const float two = 2;
  MUST(cusparseCreateCsr(&c, 4, 4, 0, offsets, nullptr, nullptr, kInt, kInt, kFromZero, kFloat));
  MUST(cusparseSpGEMM_createDescr(&steps));
#define SPGEMM \
  sparse, kPlain, kPlain, &two, a.it, a.it, &kZero, c, kFloat, CUSPARSE_SPGEMM_DEFAULT, steps
  MUST(cusparseSpGEMM_workEstimation(SPGEMM, &bytes, nullptr));
  const auto first = zeros<char>(bytes);
  MUST(cusparseSpGEMM_workEstimation(SPGEMM, &bytes, first));
  MUST(cusparseSpGEMM_compute(SPGEMM, &bytes, nullptr));
  const auto second = zeros<char>(bytes);
  MUST(cusparseSpGEMM_compute(SPGEMM, &bytes, second));
  int64_t m, n, count, products;
  MUST(cusparseSpMatGetSize(c, &m, &n, &count));
  MUST(cusparseSpGEMM_getNumProducts(steps, &products));
  OnDevice<int> columns = zeros<int>(count);
  OnDevice<float> values = zeros<float>(count);
  MUST(cusparseCsrSetPointers(c, offsets, columns, values));
  MUST(cusparseSpGEMM_copy(SPGEMM));
  printf("%d entries from %d products\n", int(count), int(products));
  show("offsets", offsets), show("columns", columns), show("values", values);
  MUST(cusparseSpGEMM_destroyDescr(steps));

  cusparseMatDescr_t general;
  MUST(cusparseCreateMatDescr(&general));
  OnDevice<int> bOffsets = {0, 1, 1, 2, 2}, bColumns = {3, 2}, sumOffsets = zeros<int>(5),
                sumColumns = zeros<int>(11);
  OnDevice<float> bValues = {7, -3}, sum = zeros<float>(11);
  int entries = 0;
#define GEAM                                                                                   \
  sparse, 4, 4, &kOne, general, 10, a.values, a.offsets, a.columns, &two, general, 2, bValues, \
      bOffsets, bColumns, general, sum, sumOffsets, sumColumns
  MUST(cusparseScsrgeam2_bufferSizeExt(GEAM, &bytes));
  const auto buffer = zeros<char>(bytes);
  MUST(cusparseXcsrgeam2Nnz(sparse, 4, 4, general, 10, a.offsets, a.columns, general, 2, bOffsets,
                            bColumns, general, sumOffsets, &entries, buffer));
  MUST(cusparseScsrgeam2(GEAM, buffer));
  printf("a sum with %d entries\n", entries);
  show("columns", sumColumns), show("values", sum);
}

void triangles() {
  for (int choice = 0; choice < 4; ++choice) {
    const Square a;
    auto fill = cusparseFillMode_t(choice % 2);
    auto diagonal = cusparseDiagType_t(choice == 3);
    const auto op = choice == 2 ? kTransposed : kPlain;
    MUST(cusparseSpMatSetAttribute(a.it, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
    MUST(cusparseSpMatSetAttribute(a.it, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal));
    OnDevice<float> b = sample<float>(8, 1), x = zeros<float>(4), xs = zeros<float>(8);
    const auto right = vectorOf(b, 4), result = vectorOf(x, 4);
    const auto rights = matrixOf(b, 4, 2, CUSPARSE_ORDER_ROW),
               results = matrixOf(xs, 4, 2, CUSPARSE_ORDER_COL);
    const float three = 3;
    cusparseSpSVDescr_t one;
    cusparseSpSMDescr_t many;
    MUST(cusparseSpSV_createDescr(&one));
    MUST(cusparseSpSM_createDescr(&many));
#define SPSV sparse, op, &three, a.it, right, result, kFloat, CUSPARSE_SPSV_ALG_DEFAULT, one
#define SPSM \
  sparse, op, kPlain, &three, a.it, rights, results, kFloat, CUSPARSE_SPSM_ALG_DEFAULT, many
    MUST(cusparseSpSV_bufferSize(SPSV, &bytes));
    const auto first = zeros<char>(bytes);
    MUST(cusparseSpSV_analysis(SPSV, first));
    MUST(cusparseSpSV_solve(SPSV));
    MUST(cusparseSpSM_bufferSize(SPSM, &bytes));
    const auto second = zeros<char>(bytes);
    MUST(cusparseSpSM_analysis(SPSM, second));
    MUST(cusparseSpSM_solve(SPSM));
    show("SpSV", x), show("SpSM", xs);
  }

  cusparseMatDescr_t general;
  MUST(cusparseCreateMatDescr(&general));
  const Square lu, cholesky;
  csrilu02Info_t luInfo;
  csric02Info_t choleskyInfo;
  int size, pivot;
  MUST(cusparseCreateCsrilu02Info(&luInfo));
  MUST(cusparseCreateCsric02Info(&choleskyInfo));
#define INCOMPLETE(name, a, info)                                                                 \
  {                                                                                               \
    MUST(cusparseS##name##_bufferSize(sparse, 4, 10, general, a.values, a.offsets, a.columns,     \
                                      info, &size));                                              \
    const auto buffer = zeros<char>(size);                                                        \
    MUST(cusparseS##name##_analysis(sparse, 4, 10, general, a.values, a.offsets, a.columns, info, \
                                    CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer));                    \
    MUST(cusparseS##name(sparse, 4, 10, general, a.values, a.offsets, a.columns, info,            \
                         CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer));                               \
    MUST(cusparseX##name##_zeroPivot(sparse, info, &pivot));                                      \
    printf("zero pivot %d, ", pivot), show(#name, a.values);                                      \
  }
  INCOMPLETE(csrilu02, lu, luInfo);
  INCOMPLETE(csric02, cholesky, choleskyInfo);
}

void conversions() {
  OnDevice<float> dense = {0, 1, 2, 0, 0, 0, 3, 0, 4, 5, 0, 6}, again = sample<float>(12, 1);
  for (const auto format : {CUSPARSE_FORMAT_CSR, CUSPARSE_FORMAT_CSC, CUSPARSE_FORMAT_COO}) {
    OnDevice<int> majors = zeros<int>(6), minors = zeros<int>(6);
    OnDevice<float> values = zeros<float>(6);
    cusparseSpMatDescr_t a;
    if (format == CUSPARSE_FORMAT_COO)
      MUST(cusparseCreateCoo(&a, 3, 4, 0, nullptr, nullptr, nullptr, kInt, kFromZero, kFloat));
    else
      MUST((format == CUSPARSE_FORMAT_CSR ? cusparseCreateCsr : cusparseCreateCsc)(
          &a, 3, 4, 0, majors, nullptr, nullptr, kInt, kInt, kFromZero, kFloat));
#define FROM_DENSE \
  sparse, matrixOf(dense, 3, 4, CUSPARSE_ORDER_ROW), a, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT
    MUST(cusparseDenseToSparse_bufferSize(FROM_DENSE, &bytes));
    const auto buffer = zeros<char>(bytes);
    MUST(cusparseDenseToSparse_analysis(FROM_DENSE, buffer));
    MUST((format == CUSPARSE_FORMAT_CSR   ? cusparseCsrSetPointers
          : format == CUSPARSE_FORMAT_CSC ? cusparseCscSetPointers
                                          : cusparseCooSetPointers)(a, majors, minors, values));
    MUST(cusparseDenseToSparse_convert(FROM_DENSE, buffer));
#define TO_DENSE \
  sparse, a, matrixOf(again, 3, 4, CUSPARSE_ORDER_COL), CUSPARSE_SPARSETODENSE_ALG_DEFAULT
    MUST(cusparseSparseToDense_bufferSize(TO_DENSE, &bytes));
    MUST(cusparseSparseToDense(TO_DENSE, zeros<char>(bytes)));
    show("majors", majors), show("minors", minors), show("values", values),
        show("dense again", again);
  }

  const Square a;
  OnDevice<int> offsets = zeros<int>(5), indices = zeros<int>(10), order = zeros<int>(10);
  OnDevice<float> values = sample<float>(10, 2), moved = zeros<float>(10);
#define TO_CSC                                                                     \
  sparse, 4, 4, 10, values, a.offsets, a.columns, moved, offsets, indices, kFloat, \
      CUSPARSE_ACTION_NUMERIC, kFromZero, CUSPARSE_CSR2CSC_ALG1
  MUST(cusparseCsr2cscEx2_bufferSize(TO_CSC, &bytes));
  MUST(cusparseCsr2cscEx2(TO_CSC, zeros<char>(bytes)));
  show("CSC", offsets), show("rows", indices), show("values", moved);
  MUST(cusparseXcsr2coo(sparse, a.offsets, 10, 4, indices, kFromZero));
  MUST(cusparseXcoo2csr(sparse, indices, 10, 4, offsets, kFromZero));
  show("expanded", indices), show("compressed", offsets);
  MUST(cusparseXcoosort_bufferSizeExt(sparse, 4, 4, 10, a.rows, a.columns, &bytes));
  MUST(cusparseCreateIdentityPermutation(sparse, 10, order));
  MUST(cusparseXcoosortByColumn(sparse, 4, 4, 10, a.rows, a.columns, order, zeros<char>(bytes)));
  show("sorted by columns", a.rows), show("order", order);
  OnDevice<int> rows = {1, 0, 1, 0}, columns = {3, 2, 0, 1};
  MUST(cusparseCreateIdentityPermutation(sparse, 4, order));
  MUST(cusparseXcoosortByRow(sparse, 4, 4, 4, rows, columns, order, zeros<char>(bytes)));
  show("sorted by rows", columns);
}

void vectors() {
  OnDevice<int> places = {3, 0};
  OnDevice<float> x = {1, 2}, y = {5, 6, 7, 8};
  cusparseSpVecDescr_t few;
  MUST(cusparseCreateSpVec(&few, 4, 2, places, x, kInt, kFromZero, kFloat));
  const auto all = vectorOf(y, 4);
  const float two = 2, half = 0.5f;
  float product;
  MUST(cusparseSpVV_bufferSize(sparse, kPlain, few, all, &product, kFloat, &bytes));
  MUST(cusparseSpVV(sparse, kPlain, few, all, &product, kFloat, zeros<char>(bytes)));
  printf("SpVV: %g\n", product);
  MUST(cusparseAxpby(sparse, &two, few, &half, all));
  show("Axpby", y);
  MUST(cusparseRot(sparse, &half, &two, few, all));
  show("Rot", x), show("Rot", y);
  MUST(cusparseScatter(sparse, few, all));
  show("Scatter", y);
  MUST(cusparseGather(sparse, vectorOf(OnDevice<float>{4, 3, 2, 1}, 4), few));
  show("Gather", x);
}

void mistakes() {
  const Square a;
  OnDevice<float> x = zeros<float>(16), y = zeros<float>(16);
  const auto buffer = zeros<char>(1 << 16);
  const double wide = 1;
  cusparseSpMatDescr_t made;
  cusparseDnMatDescr_t dense;
  cusparseDnVecDescr_t vector;
  cusparseSpSVDescr_t steps;
  const auto four = vectorOf(x, 4), three = vectorOf(x, 3), result = vectorOf(y, 4);
  constexpr auto kAny = CUSPARSE_SPMV_ALG_DEFAULT;
  STATUS(cusparseCreateCsr(&made, -1, 4, 10, a.offsets, a.columns, a.values, kInt, kInt, kFromZero,
                           kFloat));
  STATUS(cusparseCreateCsr(&made, 2, 2, 10, a.offsets, a.columns, a.values, kInt, kInt, kFromZero,
                           kFloat));
  STATUS(cusparseCreateCsr(&made, 4, 4, 10, a.offsets, nullptr, a.values, kInt, kInt, kFromZero,
                           kFloat));
  STATUS(cusparseCreateCsr(&made, 4, 4, 10, nullptr, a.columns, a.values, kInt, kInt, kFromZero,
                           kFloat));
  STATUS(cusparseCreateCsr(&made, 4, 4, 10, a.offsets, a.columns, a.values, kInt,
                           CUSPARSE_INDEX_64I, kFromZero, kFloat));
  STATUS(cusparseCreateDnMat(&dense, 4, 2, 3, x, kFloat, CUSPARSE_ORDER_COL));
  STATUS(cusparseCreateDnVec(&vector, 4, nullptr, kFloat));
  STATUS(cusparseSpMV(nullptr, kPlain, &kOne, a.it, four, &kZero, result, kFloat, kAny, buffer));
  STATUS(cusparseSpMV(sparse, kPlain, &kOne, a.it, three, &kZero, result, kFloat, kAny, buffer));
  STATUS(cusparseSpMV(sparse, kPlain, nullptr, a.it, four, &kZero, result, kFloat, kAny, buffer));
  STATUS(cusparseSpMV(sparse, kPlain, &wide, a.it, four, &wide, result, CUDA_R_64F, kAny, buffer));
  STATUS(cusparseSpMV(sparse, kPlain, &kOne, a.it, four, &kZero, result, kFloat, kAny, nullptr));
  STATUS(cusparseSetPointerMode(sparse, cusparsePointerMode_t(2)));
  MUST(cusparseSpSV_createDescr(&steps));
  STATUS(cusparseSpSV_solve(sparse, kPlain, &kOne, a.it, four, result, kFloat,
                            CUSPARSE_SPSV_ALG_DEFAULT, steps));
  for (int status = 0; status < 13; ++status)
    printf("%s: %s\n", cusparseGetErrorName(cusparseStatus_t(status)),
           cusparseGetErrorString(cusparseStatus_t(status)));
  STATUS(cudaDeviceSynchronize());
}

int main(int count, char**) {
  MUST(cusparseCreate(&sparse));
  products(), sparseResults(), triangles(), conversions(), vectors();
  if (count == 1) mistakes();
  MUST(cusparseDestroy(sparse));
}
