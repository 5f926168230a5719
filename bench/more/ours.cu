// The problems of direct.cpp, through cuSOLVER, cuSPARSE, cuDNN and NCCL.
#include <cudnn.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nccl.h>

#include "problems.h"

constexpr float kOne = 1, kZero = 0;
constexpr int kSpace = 1 << 24;
double* space;

template <class T>
T* upload(const std::vector<T>& values) {
  T* data;
  cudaMalloc(&data, values.size() * sizeof(T));
  cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return data;
}

void finish(int status) {
  if (status != 0 || cudaDeviceSynchronize() != cudaSuccess) exit(1);
}

void solvers() {
  cusolverDnHandle_t solver;
  cusolverDnCreate(&solver);
  const std::vector<double> large = dominant(kOrder), small = dominant(kEigenOrder);
  double *a = upload(large), *w = upload(std::vector<double>(kOrder));
  int *pivots = upload(std::vector<int>(kOrder)), *info = upload<int>({0});
  const auto fill = [&](const std::vector<double>& values) {
    return [&] {
      cudaMemcpy(a, values.data(), values.size() * sizeof(double), cudaMemcpyHostToDevice);
    };
  };
  constexpr auto kLower = CUBLAS_FILL_MODE_LOWER;
  constexpr int kWords = kSpace / sizeof(double);
  measure(
      "getrf",
      [&] { finish(cusolverDnDgetrf(solver, kOrder, kOrder, a, kOrder, space, pivots, info)); },
      fill(large));
  measure(
      "potrf",
      [&] { finish(cusolverDnDpotrf(solver, kLower, kOrder, a, kOrder, space, kWords, info)); },
      fill(large));
  measure(
      "geqrf",
      [&] { finish(cusolverDnDgeqrf(solver, kOrder, kOrder, a, kOrder, w, space, kWords, info)); },
      fill(large));
  measure(
      "syevd",
      [&] {
        finish(cusolverDnDsyevd(solver, CUSOLVER_EIG_MODE_VECTOR, kLower, kEigenOrder, a,
                                kEigenOrder, w, space, kWords, info));
      },
      fill(small));
}

void sparse() {
  constexpr auto kPlain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  constexpr auto kFloat = CUDA_R_32F;
  cusparseHandle_t handle;
  cusparseCreate(&handle);
  const auto matrixOf = [](int rows) {
    const Csr it(rows);
    cusparseSpMatDescr_t matrix;
    cusparseCreateCsr(&matrix, rows, rows, it.values.size(), upload(it.offsets), upload(it.columns),
                      upload(it.values), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    return matrix;
  };
  const auto a = matrixOf(kRows), small = matrixOf(kRowsOfSquare), square = matrixOf(kRowsOfSquare);
  const std::vector<float> ones(kRows * kColumnsOfB, 1);
  cusparseDnVecDescr_t x, y;
  cusparseDnMatDescr_t b, c;
  for (auto* it : {&x, &y}) cusparseCreateDnVec(it, kRows, upload(ones), kFloat);
  for (auto* it : {&b, &c})
    cusparseCreateDnMat(it, kRows, kColumnsOfB, kColumnsOfB, upload(ones), kFloat,
                        CUSPARSE_ORDER_ROW);
  measure("SpMV", [&] {
    finish(cusparseSpMV(handle, kPlain, &kOne, a, x, &kZero, y, kFloat, CUSPARSE_SPMV_ALG_DEFAULT,
                        space));
  });
  measure("SpMM", [&] {
    finish(cusparseSpMM(handle, kPlain, kPlain, &kOne, a, b, &kZero, c, kFloat,
                        CUSPARSE_SPMM_ALG_DEFAULT, space));
  });

  cusparseSpSVDescr_t analysis;
  cusparseSpSV_createDescr(&analysis);
  finish(cusparseSpSV_analysis(handle, kPlain, &kOne, a, x, y, kFloat, CUSPARSE_SPSV_ALG_DEFAULT,
                               analysis, space));
  measure("SpSV", [&] {
    finish(cusparseSpSV_solve(handle, kPlain, &kOne, a, x, y, kFloat, CUSPARSE_SPSV_ALG_DEFAULT,
                              analysis));
  });

  cusparseSpGEMMDescr_t steps;
  cusparseSpGEMM_createDescr(&steps);
  int *offsets = upload(std::vector<int>(kRowsOfSquare + 1)),
      *columns = upload(std::vector<int>(kRowsOfSquare * kPerRow * kPerRow));
  float* values = upload(std::vector<float>(kRowsOfSquare * kPerRow * kPerRow));
  measure("SpGEMM", [&] {
    size_t bytes = kSpace;
#define FACTORS                                                                                 \
  handle, kPlain, kPlain, &kOne, small, small, &kZero, square, kFloat, CUSPARSE_SPGEMM_DEFAULT, \
      steps
    finish(cusparseSpGEMM_workEstimation(FACTORS, &bytes, space));
    finish(cusparseSpGEMM_compute(FACTORS, &bytes, space));
    finish(cusparseCsrSetPointers(square, offsets, columns, values));
    finish(cusparseSpGEMM_copy(FACTORS));
  });
}

void convolutions() {
  cudnnHandle_t cudnn;
  cudnnTensorDescriptor_t maps;
  cudnnFilterDescriptor_t filters;
  cudnnConvolutionDescriptor_t it;
  cudnnCreate(&cudnn), cudnnCreateTensorDescriptor(&maps), cudnnCreateFilterDescriptor(&filters),
      cudnnCreateConvolutionDescriptor(&it);
  cudnnSetTensor4dDescriptor(maps, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, kImages, kChannels, kSide,
                             kSide);
  cudnnSetFilter4dDescriptor(filters, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, kChannels, kChannels, 3,
                             3);
  cudnnSetConvolution2dDescriptor(it, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT);
  float *x = upload(noise<float>(kPixels)), *y = upload(noise<float>(kPixels)),
        *w = upload(noise<float>(kWeights));
  measure("forward", [&] {
    finish(cudnnConvolutionForward(cudnn, &kOne, maps, x, filters, w, it, {}, nullptr, 0, &kZero,
                                   maps, y));
  });
  measure("backward-data", [&] {
    finish(cudnnConvolutionBackwardData(cudnn, &kOne, filters, w, maps, y, it, {}, nullptr, 0,
                                        &kZero, maps, x));
  });
  measure("backward-filter", [&] {
    finish(cudnnConvolutionBackwardFilter(cudnn, &kOne, maps, x, maps, y, it, {}, nullptr, 0,
                                          &kZero, filters, w));
  });
}

void messages() {
  ncclComm_t comms[2];
  char* data[2];
  finish(ncclCommInitAll(comms, 2, nullptr));
  for (const int rank : {0, 1})
    cudaSetDevice(rank), data[rank] = upload(std::vector<char>(kMessage));
  measure("send", [&] {
    ncclSend(data[0], kMessage, ncclChar, 1, comms[0], nullptr);
    finish(ncclRecv(data[1], kMessage, ncclChar, 0, comms[1], nullptr));
  });
}

int main() {
  cudaMalloc(&space, kSpace);
  solvers(), sparse(), convolutions(), messages();
}
